import { Figure } from '../components/figure';
import { Panel } from '../components/panel';
import type { FrameProps } from '../components/panel';
import { brief } from '../core/format';
import { POWERS, query, sql } from '../core/sql';

interface Bucket {
  low: number;
  high: number;
  allocs: number;
}

interface HistogramProps extends FrameProps {
  site?: number; // Without one, all heap sites.
  link?: (bucket: Bucket) => string;
  chosen?: number | null;
}

// How many blocks had each size, by powers of two.
export function SizeHistogram({ site, link, chosen, ...frame }: HistogramProps) {
  const text = sql`
    WITH RECURSIVE
    ${POWERS},
    counted AS MATERIALIZED (
      SELECT min_size, sum(allocs) AS allocs FROM sizes
      WHERE ${site === undefined ? "site_id NOT IN (SELECT id FROM sites WHERE kind <> 'heap')" : 'site_id = :site'}
      GROUP BY min_size)
    SELECT low, high, ifnull(sum(allocs), 0) AS allocs
    FROM powers LEFT JOIN counted ON min_size BETWEEN low AND high
    WHERE high >= (SELECT min(min_size) FROM counted) AND low <= (SELECT max(min_size) FROM counted)
    GROUP BY low ORDER BY low`;
  return (
    <Panel<Bucket> {...frame} query={query(text, { site: site ?? null })} empty="Nothing was allocated.">
      {(buckets) => {
        const most = Math.max(...buckets.map(({ allocs }) => allocs));
        return (
          <div class="histogram scroller">
            {buckets.map((bucket) => (
              <a
                key={bucket.low}
                href={link?.(bucket)}
                aria-current={bucket.low === chosen}
                title={`From ${bucket.low} to ${bucket.high} bytes`}
              >
                <Figure value={bucket.allocs} unit="count" />
                <i style={{ '--height': bucket.allocs / most }} hidden={!bucket.allocs} />
                <small>{brief(bucket.low, 'bytes')}</small>
              </a>
            ))}
          </div>
        );
      }}
    </Panel>
  );
}
