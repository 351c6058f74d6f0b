import { LineChart } from '../charts/timeline_panels';
import { tag, wideText } from '../components/columns';
import { Grid } from '../components/grid';
import { moduleColumn, PLACE_SEARCH, siteColumn } from '../components/links';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { isNative } from '../core/recorder';
import { query, sql } from '../core/sql';

const KINDS = sql`
  SELECT kind, sum(bytes) AS bytes, 1.0 * sum(bytes) / sum(sum(bytes)) OVER () AS share,
         CASE kind WHEN 'heap_live' THEN 'Live blocks'
                   WHEN 'heap_free' THEN 'The allocator’s, and in no block'
                   WHEN 'mmap' THEN 'The program’s mappings'
                   WHEN 'stack' THEN 'Threads’ stacks'
                   WHEN 'module' THEN 'Code and globals' ELSE 'Other files and pages' END AS meaning
  FROM resident WHERE bytes NOTNULL GROUP BY kind ORDER BY 2 DESC, 1`;

export const ResidentKinds = () => (
  <Panel
    title="Resident memory"
    half
    cost="slow"
    query={query(KINDS)}
    empty="The program’s memory could not be read."
  >
    {(rows) => (
      <Grid rows={rows} columns={[tag('kind'), wideText('meaning'), 'bytes', 'share']} bar="bytes" />
    )}
  </Panel>
);

// The join supplies the columns that a profile of format 1 lacks.
const sitesBy = (column: string) => sql`
  SELECT id AS site_id, function, file, line, ${column}, live_bytes, live_objects
  FROM sites NATURAL LEFT JOIN (SELECT NULL AS ${column}) WHERE ${column} > 0`;

const Modules = () => (
  <Table
    id="modules"
    title="Modules in memory"
    cost="slow"
    size={5}
    sort="resident_bytes"
    columns={[{ ...moduleColumn('name'), layout: 'wide' }, 'resident_bytes', 'size']}
    from={sql`
      SELECT name, sum(resident_bytes) AS resident_bytes, sum(size) AS size
      FROM objects WHERE kind = 'global' AND resident_bytes > 0 GROUP BY name`}
    empty="None is known."
  />
);

export function Resident() {
  return (
    <>
      {isNative() && (
        <LineChart
          title="Resident set and live heap"
          height={200}
          columns={['resident_bytes', 'live_bytes']}
        />
      )}
      {isNative() ? (
        <ResidentKinds />
      ) : (
        <p class="faint">The whole resident set needs a run with --native.</p>
      )}
      <Table
        id="mappings"
        title="Mappings in memory"
        half={isNative()}
        cost="slow"
        size={5}
        sort="resident_bytes"
        columns={[siteColumn(), 'resident_bytes', 'live_bytes']}
        from={sitesBy('resident_bytes')}
        empty="None is known."
        note="munmap or madvise(MADV_DONTNEED) gives their pages back."
      />
      {isNative() && (
        <Table
          id="pinned"
          title="Sites that pin free memory"
          cost="slow"
          sort="pinned_bytes"
          search={PLACE_SEARCH}
          columns={[siteColumn(), 'pinned_bytes', 'live_bytes', 'live_objects']}
          from={sitesBy('pinned_bytes')}
          empty="None is known. A run with --sample cannot tell."
          note="One live block keeps its whole page in memory. If a site pins far more than it holds, allocate its blocks apart from those that die around them. Free memory that nothing pins goes back with malloc_trim(0), or the allocator’s own equivalent."
        />
      )}
      {isNative() && <Modules />}
    </>
  );
}
