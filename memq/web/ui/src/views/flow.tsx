import { FlowGraph } from '../charts/flow_graph';
import type { Flow as Edge } from '../charts/flow_graph';
import { labelled, wideText } from '../components/columns';
import { Filter, Select, Toggle } from '../components/controls';
import { functionColumn, siteColumn, withSite } from '../components/links';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { useChoice, useNumber, useText } from '../core/route';
import { query, sql } from '../core/sql';

const MEASURES = ['fresh_bytes', 'bytes'] as const;
const LIMITS = ['12', '25', '50'] as const;
const MEASURE_NAMES = { fresh_bytes: 'Fresh bytes', bytes: 'All bytes' };

export function Flow() {
  const measure = useChoice('measure', MEASURES);
  const params = { focus: useNumber('focus'), limit: Number(useChoice('limit', LIMITS)) };
  const where = [
    'producer_function_id <> consumer_function_id',
    ...(params.focus === null ? [] : [':focus IN (producer_function_id, consumer_function_id)']),
  ].join(' AND ');
  const memory = useText('stack') === null ? "\n  AND object_kind <> 'stack'" : '';
  const ends = 'producer_function_id AS producer_id, consumer_function_id AS consumer_id, producer, consumer';
  const edges = sql`
    WITH edges AS MATERIALIZED (
      SELECT ${ends},
             sum(${measure}) AS bytes
      FROM flows WHERE ${where}${memory}
      GROUP BY 1, 2)
    SELECT * FROM edges WHERE 200 * bytes >= (SELECT max(bytes) FROM edges)
    ORDER BY bytes DESC, 1, 2 LIMIT :limit`;
  const tools = (
    <>
      {params.focus !== null && <Filter clears={{ focus: null }}>One function’s flows</Filter>}
      <Toggle name="stack">Include the stack</Toggle>
      <Select name="measure" label="Measure" choices={MEASURES} describe={(name) => MEASURE_NAMES[name]} />
      <Select name="limit" label="Arrows" choices={LIMITS} describe={(count) => `At most ${count}`} />
    </>
  );
  const table = { params, sort: measure, search: ['producer', 'consumer'] };
  const functions = [
    functionColumn('producer', 'producer_id', 'Producer'),
    functionColumn('consumer', 'consumer_id', 'Consumer'),
  ];
  const figures = [...MEASURES.map((name) => labelled(name, MEASURE_NAMES[name])), 'addresses'];
  return (
    <>
      <Panel<Edge>
        title="Producers and consumers"
        query={query(edges, params)}
        tools={tools}
        empty="No function read what another wrote."
        note="An arrow leads from the function that wrote bytes to the one that read them. Fresh bytes leave out re-reads. Arrows below 1/200 of the largest are not drawn. Click a function for its own flows."
      >
        {(flows) => <FlowGraph flows={flows} focus={params.focus} />}
      </Panel>
      <Table
        {...table}
        id="flows"
        title="Through which memory"
        columns={[...functions, siteColumn('Site or kind'), ...figures]}
        from={withSite(sql`
          SELECT ${ends},
                 site_id, object_kind, fresh_bytes, bytes, addresses
          FROM flows WHERE ${where}${memory}`)}
      />
      <Table
        {...table}
        id="variables"
        title="Through which globals"
        columns={[...functions, wideText('variable'), ...figures]}
        from={sql`
          SELECT ${ends},
                 variable, fresh_bytes, bytes, addresses
          FROM variable_flows WHERE ${where}`}
      />
    </>
  );
}
