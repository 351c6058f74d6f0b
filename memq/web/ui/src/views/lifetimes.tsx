import { labelled } from '../components/columns';
import { Filter } from '../components/controls';
import { PLACE_SEARCH, siteColumn, withSite } from '../components/links';
import { distinct, Matrix } from '../components/matrix';
import type { Entry } from '../components/matrix';
import { Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { brief } from '../core/format';
import { firstPages, here, useNumber } from '../core/route';
import { POWERS, query, sql } from '../core/sql';

const NOT_FREED = 99;

// A lifetime's row is its number of digits.
const DIGITS = `ifnull(length(freed_at - allocated_at), ${NOT_FREED})`;

const HEAT = sql`
  WITH RECURSIVE
  ${POWERS},
  counted AS MATERIALIZED (
    SELECT size, ${DIGITS} AS digits, count(*) AS objects
    FROM objects WHERE kind = 'heap' GROUP BY 1, 2)
  SELECT low AS x, digits AS y, sum(objects) AS value
  FROM counted JOIN powers ON size BETWEEN low AND high GROUP BY 1, 2`;

const describeLife = (digits: number) =>
  digits === NOT_FREED
    ? 'Not freed'
    : `${brief(digits > 1 ? 10 ** (digits - 1) : 0, 'count')} to ${brief(10 ** digits, 'count')}`;

function withoutGaps(sizes: number[]): number[] {
  const all = [];
  for (let size = sizes[0] ?? 0; size <= (sizes.at(-1) ?? 0); size = 2 * size || 1) all.push(size);
  return all;
}

export function Lifetimes() {
  const [low, digits] = [useNumber('low'), useNumber('digits')];
  return (
    <>
      <Panel<Entry>
        title="Lifetime against size"
        cost="slow"
        query={query(HEAT)}
        empty="Nothing was allocated."
        note={
          <>
            <Notices kinds={['objects_capped']} />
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
          columns={[siteColumn(), 'objects', 'bytes']}
          from={withSite(sql`
            SELECT site_id, count(*) AS objects, sum(size) AS bytes FROM objects
            WHERE kind = 'heap' AND size BETWEEN :low AND max(0, 2 * :low - 1)
              AND ${DIGITS} = :digits
            GROUP BY site_id`)}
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
