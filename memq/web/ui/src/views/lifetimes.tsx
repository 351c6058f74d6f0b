import { labelled } from '../components/columns';
import { Filter } from '../components/controls';
import { PLACE_SEARCH, siteColumn, withSite } from '../components/links';
import { distinct, Matrix } from '../components/matrix';
import type { Entry } from '../components/matrix';
import { Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { brief, timeUnit } from '../core/format';
import { firstPages, here, useNumber } from '../core/route';
import { useSession } from '../core/session';
import { POWERS, query, sql } from '../core/sql';

const NOT_FREED = 99;

// A lifetime's row is its number of digits. What a site allocated of a size and has not freed is live.
const ALL_CELLS = sql`
  freed AS MATERIALIZED (
    SELECT site_id, min_size AS low, length(min_lifetime) AS digits, frees AS objects FROM lifetimes),
  cells AS (
    SELECT * FROM (
      SELECT * FROM freed
      UNION ALL
      SELECT site_id, low, ${NOT_FREED}, sum(objects) AS live
      FROM (SELECT site_id, low, allocs AS objects FROM sizes CROSS JOIN powers ON min_size BETWEEN low AND high
            UNION ALL SELECT site_id, low, -objects FROM freed)
      GROUP BY 1, 2 HAVING live > 0)
    WHERE site_id IN (SELECT id FROM sites WHERE kind = 'heap'))`;

// A profile of an earlier release knows only the objects that it kept.
const KEPT_CELLS = sql`
  kept AS MATERIALIZED (
    SELECT site_id, size, ifnull(length(freed_at - allocated_at), ${NOT_FREED}) AS digits, count(*) AS objects
    FROM objects WHERE kind = 'heap' GROUP BY 1, 2, 3),
  cells AS (SELECT site_id, low, digits, objects FROM kept JOIN powers ON size BETWEEN low AND high)`;

const describeLife = (digits: number) =>
  digits === NOT_FREED
    ? 'Not freed'
    : `${brief(digits > 1 ? 10 ** (digits - 1) : 0, timeUnit())} to ${brief(10 ** digits, timeUnit())}`;

function withoutGaps(sizes: number[]): number[] {
  const all = [];
  for (let size = sizes[0] ?? 0; size <= (sizes.at(-1) ?? 0); size = 2 * size || 1) all.push(size);
  return all;
}

export function Lifetimes() {
  const [low, digits] = [useNumber('low'), useNumber('digits')];
  const hasAll = useSession().tables.has('lifetimes');
  const cells = `WITH RECURSIVE\n${POWERS},\n${hasAll ? ALL_CELLS : KEPT_CELLS}\n`;
  return (
    <>
      <Panel<Entry>
        title="Lifetime against size"
        cost="slow"
        query={query(`${cells}SELECT low AS x, digits AS y, sum(objects) AS value FROM cells GROUP BY 1, 2`)}
        empty="Nothing was allocated."
        note={
          <>
            {!hasAll && <Notices kinds={['objects_capped']} />}
            Each cell counts heap blocks. Click one for its sites.
          </>
        }
      >
        {(entries) => (
          <Matrix
            entries={entries}
            unit="count"
            x={{
              title: 'Size, from',
              keys: withoutGaps(distinct(entries.map(({ x }) => x))),
              label: (size) => brief(size, 'bytes'),
            }}
            y={{
              title: 'Lifetime',
              keys: distinct(entries.map(({ y }) => y)).reverse(),
              label: describeLife,
            }}
            link={({ x, y }) => here({ ...firstPages(), low: x, digits: y })}
            chosen={({ x, y }) => x === low && y === digits}
          />
        )}
      </Panel>
      {low !== null && digits !== null && (
        <Table
          id="cell"
          title="Sites in that cell"
          cost="slow"
          params={{ low, digits }}
          sort="objects"
          tools={
            <Filter clears={{ low: null, digits: null }}>
              From {brief(low, 'bytes')} · {describeLife(digits)}
            </Filter>
          }
          columns={[siteColumn(), 'objects']}
          from={withSite(
            `${cells}SELECT site_id, sum(objects) AS objects FROM cells\nWHERE low = :low AND digits = :digits GROUP BY site_id`,
          )}
        />
      )}
      <Table
        id="sites"
        title="Sites whose blocks were freed"
        sort="frees"
        search={PLACE_SEARCH}
        empty="No block was freed."
        columns={[
          siteColumn(),
          'frees',
          'temporary_allocs',
          labelled('min_lifetime', 'Shortest life'),
          labelled('mean_lifetime', 'Mean'),
          labelled('max_lifetime', 'Longest'),
          'max_size',
          'recycling',
        ]}
        from={sql`
          SELECT id AS site_id, function, file, line, frees, temporary_allocs,
                 min_lifetime, mean_lifetime, max_lifetime, max_size, recycling
          FROM sites WHERE kind = 'heap' AND frees > 0`}
        note="These count every block. A temporary one is freed before its thread’s next allocation. Recycling is bytes allocated over the site’s peak."
      />
    </>
  );
}
