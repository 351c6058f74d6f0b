import { FlameGraph } from '../charts/flame_graph';
import { FINEST, flameSql, identity, isUnderZoom, stackPath, step } from '../charts/flame_tree';
import type { FlameRow } from '../charts/flame_tree';
import { ACCESSES } from '../components/columns';
import { Filter, Search, Select, Tabs, Toggle } from '../components/controls';
import { useNamesakes } from '../components/declarations';
import { siteColumn, withSite } from '../components/links';
import { Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { labelOf, unitOf } from '../core/format';
import { measured } from '../core/recorder';
import { useChoice, useText } from '../core/route';
import { useSession } from '../core/session';
import { query, sql } from '../core/sql';
import { describeMetric, SITE_KINDS, SITE_METRICS } from './metrics';

// Columns of `contexts`. Sites have columns of the same names, so these metrics have a suffix.
const BY_CALL = '_by_call';
const TRAFFIC = ACCESSES.map((column) => column + BY_CALL);
const METRICS = [...SITE_METRICS, 'instructions', ...TRAFFIC] as const;
const columnOf = (metric: string) => metric.replace(BY_CALL, '');
const describe = (metric: string) =>
  TRAFFIC.includes(metric) ? `${labelOf(columnOf(metric))}, by call` : describeMetric(metric);

export const DIRECTIONS = ['top_down', 'bottom_up'] as const;

const allocationStacks = (namesakes: string, metric: string, up: boolean, own: boolean) => sql`
  ${namesakes},
  weighted AS MATERIALIZED (
    SELECT id, ${metric} AS value,
           ${stackPath('frames', up, own)} AS path
    FROM sites s WHERE kind = :kind AND ${metric} > 0)`;

const isShared = (name: string) =>
  `${name} IN (SELECT name FROM functions GROUP BY name HAVING count(*) > 1)`;

const machineStep = (name: string, id: string) =>
  step('function', `${name} || ${identity(isShared(name), id, 'line', 'file')}`);

// Of a column of `functions` that holds a path.
function pathStep(kind: 'module' | 'file', name: string) {
  const sharedNames = `SELECT short_path(${kind}) FROM functions GROUP BY 1 HAVING count(DISTINCT ${kind}) > 1`;
  return step(kind, `${name} || ${identity(`${name} IN (${sharedNames})`, 'NULL', 'NULL', kind)}`);
}

// The join supplies the columns that a profile of format 1 lacks.
const contextStacks = (column: string, up: boolean) => {
  const extend = (path: string, last: string) => (up ? `${last} || ${path}` : `${path} || ${last}`);
  return sql`
  steps AS MATERIALIZED (
    SELECT id, parent_id, ${column} AS value,
           ifnull(omitted_${column}, 0) AS omitted,
           iif(kind = 'loop', ${step('loop', "'loop in ' || place(function, file, line)")},
               ${machineStep('function', 'function_id')}) AS step
    FROM contexts NATURAL LEFT JOIN (SELECT NULL AS omitted_${column})
    WHERE total_instructions NOTNULL),
  tree(id, path, value, omitted) AS (
    SELECT id, step, value, omitted FROM steps WHERE parent_id IS NULL
    UNION ALL
    SELECT s.id, ${extend('t.path', 's.step')}, s.value, s.omitted
    FROM tree t JOIN steps s ON s.parent_id = t.id),
  weighted AS (
    SELECT iif(own, path, ${extend('path', step('omitted', "'(other calls)'"))}) AS path,
           iif(own, value, omitted) AS value
    FROM tree CROSS JOIN (SELECT 1 AS own UNION ALL SELECT 0)
    WHERE iif(own, value, omitted))`;
};

const BREAKDOWN = sql`
  weighted AS (
    SELECT ${pathStep('module', "ifnull(short_path(module), 'generated code')")}
           || ifnull(${pathStep('file', 'short_path(file)')}, '')
           || ${machineStep('name', 'id')} AS path,
           instructions AS value
    FROM functions WHERE instructions > 0)`;

const NOTHING = "weighted(path, value) AS (SELECT '', 0 WHERE 0)";

const NOTES = {
  sites: 'Stacks are those of the allocations. Beyond the innermost 12 calls, recursion is folded.',
  contexts:
    'Stacks are the calls that were open as the code ran. A recursive call counts at the call that is still open.',
  breakdown: 'These are modules, files and functions, since this profile has no tree of calls.',
};

export function Flame() {
  const metric = useChoice('metric', measured(METRICS));
  const up = useChoice('direction', DIRECTIONS) === 'bottom_up';
  const own = useText('own') !== null;
  const params = {
    kind: useChoice('kind', SITE_KINDS),
    zoom: useText('zoom') ?? '',
    search: useText('search'),
  };
  const { tables, analyses } = useSession();
  const hasContexts = tables.has('contexts');
  const lacksTraffic = TRAFFIC.includes(metric) && !analyses.has('contexts') && !analyses.has('loops');
  const of =
    metric !== 'instructions' && !TRAFFIC.includes(metric) ? 'sites' : hasContexts ? 'contexts' : 'breakdown';
  const source = {
    sites: allocationStacks(useNamesakes(), metric, up, own),
    contexts: contextStacks(columnOf(metric), up),
    breakdown: BREAKDOWN,
  }[of];
  const unzoom = { zoom: null };
  const tools = (
    <>
      {params.zoom && <Filter clears={unzoom}>Zoomed</Filter>}
      {of === 'sites' && (
        <Toggle name="own" resets={unzoom}>
          Hide runtime
        </Toggle>
      )}
      {of === 'sites' && <Select name="kind" label="Kind of memory" choices={SITE_KINDS} resets={unzoom} />}
      <Select name="metric" label="Metric" choices={measured(METRICS)} describe={describe} resets={unzoom} />
      {of !== 'breakdown' && <Tabs name="direction" label="Direction" choices={DIRECTIONS} resets={unzoom} />}
      <Search name="search" />
    </>
  );
  return (
    <>
      {of === 'contexts' && <Notices kinds={['contexts_capped', 'stack_moved']} />}
      <Panel<FlameRow>
        title="Stacks"
        cost="slow"
        query={query(flameSql(lacksTraffic ? NOTHING : source), params)}
        tools={tools}
        empty={
          lacksTraffic
            ? 'Reads and writes by call need a run with --collect=contexts.'
            : 'Nothing counts for this metric.'
        }
        note={`${NOTES[of]} Click a box to zoom, and for its link${of === 'sites' ? ' and its sites' : ''}. Hatched boxes gather those narrower than 1/${FINEST} of the graph.`}
      >
        {(rows) => (
          <FlameGraph
            rows={rows}
            unit={unitOf(columnOf(metric))}
            search={params.search}
            selfLabel={up && of !== 'breakdown' ? 'No further caller' : 'Self'}
          />
        )}
      </Panel>
      {of === 'sites' && params.zoom && (
        <Table
          id="sites"
          title="Sites in this box"
          cost="slow"
          params={params}
          sort={metric}
          columns={[siteColumn(), metric]}
          from={withSite(sql`
          WITH ${source}
          SELECT id AS site_id, value AS ${metric} FROM weighted WHERE ${isUnderZoom('path')}`)}
        />
      )}
    </>
  );
}
