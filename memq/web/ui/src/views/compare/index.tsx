import { FlameGraph } from '../../charts/flame_graph';
import { flameSql, isUnderZoom, stackPath } from '../../charts/flame_tree';
import type { FlameRow } from '../../charts/flame_tree';
import { callersOf } from '../../components/callers';
import { Change } from '../../components/change';
import { column, labelled, tag } from '../../components/columns';
import { Filter, Search, Select, Tabs, Toggle } from '../../components/controls';
import { useNamesakesOfBoth } from '../../components/declarations';
import { PLACE_SEARCH } from '../../components/links';
import { Panel } from '../../components/panel';
import { Table } from '../../components/table';
import { unitOf } from '../../core/format';
import { useChoice, useText } from '../../core/route';
import { OneInstant, useSession } from '../../core/session';
import { query, sql } from '../../core/sql';
import { DIRECTIONS } from '../flame';
import { describeMetric, SITE_KINDS, SITE_METRICS } from '../metrics';
import { changesSql, ofEitherSite, placeOf } from './changes';
import { EITHER_SITE } from './columns';
import { BaselineNotices, Totals } from './panels';

// After a mark, the question is usually what has piled up.
const MARK_METRICS = ['live_bytes', ...SITE_METRICS.filter((metric) => metric !== 'live_bytes')] as const;

const SHOWN = ['changed', 'grew', 'shrank', 'new', 'gone'] as const;

// Side by side, neither would have room at 1024 px.
const SITE_AND_CALLERS = column({
  ...EITHER_SITE,
  cell: (row) => (
    <>
      {EITHER_SITE.cell(row)}
      {row.callers && (
        <small class="callers" title={String(row.callers)}>
          ← {row.callers}
        </small>
      )}
    </>
  ),
});

interface Choices {
  metric: string;
  path: string; // An expression for the stack of the row `c` of changes.
  params: { kind: string; zoom: string };
}

function ChangedSites({ metric, path, params }: Choices) {
  const show = useChoice('show', SHOWN);
  const namesakes = useNamesakesOfBoth();
  const unit = unitOf(metric);
  // It sorts by the size of the change, up or down.
  const change = column({
    key: 'size',
    label: 'Change',
    cell: (row) => <Change value={row.change} unit={unit} />,
  });
  return (
    <Table
      id="changes"
      title="Sites"
      cost="slow"
      params={{ ...params, show }}
      sort="size"
      search={PLACE_SEARCH}
      columns={[
        SITE_AND_CALLERS,
        tag('status'),
        labelled('before', 'Before', unit),
        labelled('after', 'After', unit),
        change,
      ]}
      tools={
        <>
          {params.zoom && <Filter clears={{ zoom: null }}>In the zoomed box</Filter>}
          <Tabs name="show" label="Which sites" choices={SHOWN} />
        </>
      }
      select={`*, ${ofEitherSite('listed', (frames) => callersOf('s', frames))} AS callers`}
      from={sql`
        WITH ${params.zoom && `${namesakes},\n`}${changesSql([metric])}
        SELECT is_new, id, old_${metric} AS before, new_${metric} AS after, ${metric}_change AS change,
               abs(${metric}_change) AS size,
               coalesce(presence, CASE WHEN ${metric}_change > 0 THEN 'grew' WHEN ${metric}_change < 0 THEN 'shrank' END) AS status,
               ${placeOf('c')}
        FROM changes c
        WHERE ${show === 'changed' ? 'change IS NOT 0' : 'status = :show'}${params.zoom ? ` AND ${isUnderZoom(path)}` : ''}`}
      note="Sites are matched by their calls, so lines may have moved. Those that match each other are summed, under the one with the most live bytes."
    />
  );
}

function Comparison({ isMark }: { isMark: boolean }) {
  const metric = useChoice<string>('metric', isMark ? MARK_METRICS : SITE_METRICS);
  const up = useChoice('direction', DIRECTIONS) === 'bottom_up';
  const own = useText('own') !== null;
  const search = useText('search');
  const params = { kind: useChoice('kind', SITE_KINDS), zoom: useText('zoom') ?? '' };
  const path = ofEitherSite('c', (frames) => stackPath(frames, up, own));
  const source = sql`
    ${useNamesakesOfBoth()},
    ${changesSql([metric])},
    weighted AS MATERIALIZED (
      SELECT abs(${metric}_change) AS value, old_${metric} AS before, new_${metric} AS after, ${path} AS path
      FROM changes c WHERE before + after > 0 AND value NOTNULL)`;
  const unzoom = { zoom: null };
  const tools = (
    <>
      {params.zoom && <Filter clears={unzoom}>Zoomed</Filter>}
      <Toggle name="own" resets={unzoom}>
        Hide runtime
      </Toggle>
      <Select name="kind" label="Kind of memory" choices={SITE_KINDS} resets={unzoom} />
      <Select
        name="metric"
        label="Metric"
        choices={isMark ? MARK_METRICS : SITE_METRICS}
        describe={describeMetric}
        resets={unzoom}
      />
      <Tabs name="direction" label="Direction" choices={DIRECTIONS} resets={unzoom} />
      <Search name="search" />
    </>
  );
  return (
    <>
      <Totals />
      <BaselineNotices />
      <Panel<FlameRow>
        title="Stacks"
        cost="slow"
        query={query(flameSql(source, ['before', 'after']), { ...params, search })}
        tools={tools}
        empty="No site has a known change in this metric."
        note="A box is as wide as the changes of its sites, up and down together. Red grew, blue shrank, and in grey they cancel out. A stack that was cut short does not count at the callers that it lacks. Click a box for its links and its sites."
      >
        {(rows) => <FlameGraph rows={rows} unit={unitOf(metric)} search={search} />}
      </Panel>
      <ChangedSites metric={metric} path={path} params={params} />
    </>
  );
}

export function Compare() {
  const { baseline, live } = useSession().status;
  if (baseline)
    return (
      <OneInstant.Provider value>
        <Comparison isMark={'marked_at' in baseline} />
      </OneInstant.Provider>
    );
  return (
    <div class="needs">
      <h2>There is no baseline</h2>
      {live && <p>Press Mark, and this view shows what has changed since.</p>}
      <p>To compare with another run, name its profile:</p>
      <code>memq web --baseline=OLD NEW</code>
    </div>
  );
}
