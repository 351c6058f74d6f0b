import { labelled, text } from '../components/columns';
import { Tabs } from '../components/controls';
import { Facts } from '../components/facts';
import { Grid } from '../components/grid';
import { BY_PLACE, functionColumn, PLACE_SEARCH, placeColumn, siteColumn } from '../components/links';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { useChoice } from '../core/route';
import { query, sql, sumOf } from '../core/sql';

const MISSES = ['d1_read_misses', 'd1_write_misses', 'll_misses', 'i1_misses', 'branches', 'mispredicts'];
const SUMS = MISSES.map(sumOf).join(',\n');
const GROUPINGS = ['by_line', 'by_function'] as const;

const CODE = {
  by_line: {
    columns: [placeColumn(), ...MISSES],
    search: PLACE_SEARCH,
    from: sql`
      SELECT function, line, file, function_id,
             ${SUMS}
      FROM line_misses GROUP BY ${BY_PLACE}`,
  },
  by_function: {
    columns: [functionColumn('function', 'function_id'), ...MISSES],
    search: ['function'],
    from: `SELECT function_id, function, ${MISSES.join(', ')} FROM function_misses`,
  },
};

export function Cache() {
  const geometry = [
    text('name', 'Cache'),
    'size',
    labelled('associativity', 'Ways'),
    'line_size',
    text('source'),
  ];
  return (
    <>
      <Panel title="Totals" half query={query(`SELECT ${SUMS}\nFROM function_misses`)}>
        {([row]) => <Facts row={row} columns={MISSES} />}
      </Panel>
      <Panel
        title="Simulated caches"
        half
        query={query('SELECT name, size, associativity, line_size, source FROM caches')}
      >
        {(rows) => <Grid rows={rows} columns={geometry} />}
      </Panel>
      <Table
        id="sites"
        title="Memory that is missed"
        sort="d1_misses"
        search={PLACE_SEARCH}
        columns={[siteColumn('Site or kind'), 'd1_misses', 'll_misses']}
        from="SELECT site_id, object_kind, function, file, line, d1_misses, ll_misses FROM site_misses"
      />
      <Table
        {...CODE[useChoice('group', GROUPINGS)]}
        id="code"
        title="Code that misses"
        sort="d1_read_misses"
        tools={<Tabs name="group" label="Grouping" choices={GROUPINGS} />}
      />
    </>
  );
}
