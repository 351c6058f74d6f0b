import { HeapChart } from '../charts/timeline_panels';
import { labelled } from '../components/columns';
import { Facts } from '../components/facts';
import { Findings } from '../components/findings';
import { Grid } from '../components/grid';
import { functionColumn, siteColumn } from '../components/links';
import { Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { href } from '../core/route';
import { query, shareOf, sql } from '../core/sql';

const SUMMARY = sql`
  SELECT peak_bytes, live_bytes, allocated_bytes, allocs, instructions, reads, writes,
         (SELECT count(*) FROM threads) AS threads, pid,
         state || ifnull(' with ' || exit_code, '') AS state
  FROM process`;

const LARGEST = sql`
  SELECT id AS site_id, function, file, line, allocated_bytes, bytes_at_peak
  FROM sites WHERE kind = 'heap'
  ORDER BY bytes_at_peak DESC, allocated_bytes DESC, id LIMIT 6`;

const HOTTEST = sql`
  SELECT id, name, instructions, ${shareOf('instructions', 'instructions')} AS share
  FROM functions ORDER BY instructions DESC, id LIMIT 6`;

const FIGURES = [
  labelled('peak_bytes', 'Peak heap'),
  labelled('live_bytes', 'Live heap'),
  ...['allocated_bytes', 'allocs', 'instructions', 'reads', 'writes', 'threads', 'pid', 'state'],
];

export function Overview() {
  return (
    <>
      <Notices />
      <Panel title="Summary" query={query(SUMMARY)}>
        {([row]) => <Facts row={row} columns={FIGURES} />}
      </Panel>
      <HeapChart
        title="Heap by site"
        height={210}
        onPick={(at) => location.assign(href('timeline', { at }))}
      />
      <Findings />
      <Panel title="Largest sites" half query={query(LARGEST)} empty="Nothing was allocated.">
        {(rows) => (
          <Grid
            rows={rows}
            columns={[siteColumn(), 'bytes_at_peak', 'allocated_bytes']}
            bar="bytes_at_peak"
          />
        )}
      </Panel>
      <Panel title="Hottest functions" half query={query(HOTTEST)}>
        {(rows) => (
          <Grid
            rows={rows}
            columns={[functionColumn('name', 'id'), 'instructions', 'share']}
            bar="instructions"
          />
        )}
      </Panel>
    </>
  );
}
