import { labelled, text } from '../components/columns';
import { Toggle } from '../components/controls';
import { idColumn, PLACE_SEARCH, placeColumn, siteColumn, withSite } from '../components/links';
import { distinct, Matrix } from '../components/matrix';
import type { Entry } from '../components/matrix';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { useText } from '../core/route';
import { useSession } from '../core/session';
import { query, sql } from '../core/sql';

const MOST_THREADS = 24;

const SHARED_LINES = withSite(sql`
  SELECT site_id, name, object_kind, count(*) AS lines, sum(false_sharing) AS falsely_shared,
         sum(contended) AS contended, max(threads) AS threads, sum(writes) AS writes
  FROM shared_cache_lines GROUP BY object_kind, site_id, name`);

const USERS = sql`
  SELECT printf('0x%x', address) AS cache_line, thread_id, name, site_id, byte_offset, reads, writes,
         function, file, line
  FROM cache_line_users`;

export function Sharing() {
  const hasUsers = useSession().tables.has('cache_line_users');
  const matrix = sql`
    WITH busiest AS (SELECT id FROM threads ORDER BY instructions DESC, id LIMIT ${MOST_THREADS})
    SELECT consumer_thread_id AS x, producer_thread_id AS y, bytes AS value
    FROM thread_flows WHERE x IN busiest AND y IN busiest${useText('own') === null ? ' AND x <> y' : ''}`;
  return (
    <>
      <Panel<Entry>
        title="Thread matrix"
        query={query(matrix)}
        empty="No thread read what another wrote."
        tools={<Toggle name="own">Include what a thread reads back</Toggle>}
        note={`Bytes that one thread wrote and another read, among the ${MOST_THREADS} busiest threads.`}
      >
        {(entries) => {
          const axis = {
            keys: distinct(entries.flatMap(({ x, y }) => [x, y])),
            label: (id: number) => `#${id}`,
          };
          return (
            <Matrix
              entries={entries}
              unit="bytes"
              x={{ ...axis, title: 'Reader' }}
              y={{ ...axis, title: 'Writer' }}
            />
          );
        }}
      </Panel>
      <Table
        id="lines"
        title="Shared cache lines"
        from={SHARED_LINES}
        sort="writes"
        empty="No cache line passed between threads."
        columns={[
          siteColumn('Site or kind'),
          text('name', 'Variable'),
          'lines',
          'falsely_shared',
          'contended',
          labelled('threads', 'Most threads'),
          'writes',
        ]}
        note="A line is falsely shared if no byte that one thread wrote was used by another, and contended if threads keep busy on separate bytes of it."
      />
      {hasUsers && (
        <Table
          id="users"
          title="Who uses them"
          from={USERS}
          sort="writes"
          search={['name', 'cache_line', ...PLACE_SEARCH]}
          empty="No cache line passed between threads."
          columns={[
            text('cache_line', 'Cache line'),
            labelled('thread_id', 'Thread', 'plain'),
            labelled('byte_offset', 'Offset', 'plain'),
            text('name', 'Variable or field'),
            idColumn('site_id', 'site', 'Site'),
            'reads',
            'writes',
            placeColumn('Most frequent access'),
          ]}
          note="Fields are named with --collect=flow,variables."
        />
      )}
    </>
  );
}
