import { HeapChart } from '../charts/timeline_panels';
import { labelled, text, wideText } from '../components/columns';
import { Facts } from '../components/facts';
import { Findings } from '../components/findings';
import { Grid } from '../components/grid';
import { functionColumn, siteColumn } from '../components/links';
import { Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { isNative } from '../core/recorder';
import { href } from '../core/route';
import { useSession } from '../core/session';
import { query, shareOf, sql } from '../core/sql';
import { OverviewChanges } from './compare/panels';
import { ResidentKinds } from './resident';

// A profile that lacks the column signal or peak_mapped_bytes gets the NULL of the query around it.
const SUMMARY = sql`
  SELECT peak_bytes, live_bytes, allocated_bytes, allocs, instructions, reads, writes,
         duration, peak_resident_bytes,
         (SELECT max(ifnull(peak_mapped_bytes, mapped_bytes))
          FROM processes NATURAL LEFT JOIN (SELECT NULL AS peak_mapped_bytes)) AS peak_mapped_bytes,
         (SELECT count(*) FROM threads) AS threads, pid,
         state || ifnull(' with ' || exit_code, '')
           || ifnull(' by signal ' || (SELECT (SELECT signal FROM process) FROM (SELECT NULL AS signal)), '') AS state
  FROM process NATURAL LEFT JOIN (SELECT NULL AS duration, NULL AS peak_resident_bytes)`;

const LARGEST = sql`
  SELECT id AS site_id, function, file, line, allocated_bytes, bytes_at_peak
  FROM sites WHERE kind = 'heap'
  ORDER BY bytes_at_peak DESC, allocated_bytes DESC, id LIMIT 6`;

const HOTTEST = sql`
  SELECT id, name, instructions, ${shareOf('instructions', 'instructions')} AS share
  FROM functions ORDER BY instructions DESC, id LIMIT 6`;

// Every program maps a little.
const NOTABLE_MAPPED_BYTES = 1 << 20;

const figures = (mapped: number) => [
  labelled('peak_bytes', 'Peak heap'),
  labelled('live_bytes', 'Live heap'),
  ...(mapped >= NOTABLE_MAPPED_BYTES ? [labelled('peak_mapped_bytes', 'Peak mapped')] : []),
  ...(isNative() ? ['peak_resident_bytes', 'duration'] : []),
  ...['allocated_bytes', 'allocs', 'instructions', 'reads', 'writes', 'threads', 'pid', 'state'],
];

const PROCESS_FIGURES = ['pid', 'peak_bytes', 'live_bytes', 'allocated_bytes', 'allocs', 'instructions'];

// A merged profile has no timeline, but has the runs that it is made of.
function Runs() {
  return (
    <Table
      id="processes"
      title="Processes"
      sort="peak_bytes"
      search={['command']}
      columns={[wideText('command'), text('state'), ...PROCESS_FIGURES]}
      from={`SELECT id, command, state, ${PROCESS_FIGURES.join(', ')} FROM processes`}
    />
  );
}

export function Overview() {
  const merged = useSession().status.pid === null;
  return (
    <>
      <Panel title="Summary" query={query(SUMMARY)}>
        {([row]) => <Facts row={row} columns={figures(Number(row.peak_mapped_bytes))} />}
      </Panel>
      <Notices />
      <OverviewChanges />
      {merged ? (
        <Runs />
      ) : (
        <HeapChart
          title="Heap by site"
          height={210}
          onPick={(at) => location.assign(href('timeline', { at }))}
        />
      )}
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
      {isNative() ? (
        <ResidentKinds />
      ) : (
        <Panel title="Hottest functions" half query={query(HOTTEST)}>
          {(rows) => (
            <Grid
              rows={rows}
              columns={[functionColumn('name', 'id'), 'instructions', 'share']}
              bar="instructions"
            />
          )}
        </Panel>
      )}
    </>
  );
}
