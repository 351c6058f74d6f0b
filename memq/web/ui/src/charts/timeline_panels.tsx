// The timeline's two kinds of chart: the heap stacked by site, and plain lines.
import { Panel } from '../components/panel';
import type { FrameProps } from '../components/panel';
import { abridge } from '../core/abridge';
import { labelOf, unitOf } from '../core/format';
import { href } from '../core/route';
import { useQuery } from '../core/session';
import { query, sql } from '../core/sql';
import { useMoments } from './moments';
import { GREY, PALETTE, TimeChart } from './time_chart';
import type { Phase, Series, TimeChartProps } from './time_chart';

export type ChartProps = FrameProps &
  Pick<TimeChartProps, 'height' | 'range' | 'moment' | 'onZoom' | 'onPick'>;

// A site's top is where its band of the stack ends. A moment lists only its largest sites, but another is known to hold
// nothing if what they leave of the heap is too little for one of its blocks.
const stacked = (moments: string) => sql`
  WITH ${moments},
  leaders AS MATERIALIZED (
    SELECT site_id FROM moment_sites WHERE at BETWEEN ifnull(:from, 0) AND ifnull(:to, at)
    GROUP BY site_id ORDER BY max(live_bytes) DESC, sum(live_bytes) DESC, site_id LIMIT ${PALETTE.length}),
  named AS MATERIALIZED (
    SELECT id, place(function, file, line) AS place, min_size FROM sites WHERE id IN leaders),
  bands AS MATERIALIZED (SELECT at, site_id, live_bytes FROM moment_sites WHERE site_id IN leaders),
  listed AS MATERIALIZED (SELECT at, sum(live_bytes) AS bytes FROM moment_sites GROUP BY at)
  SELECT t.at, t.live_bytes, t.max_live_bytes, n.id AS site_id, n.place,
         ifnull(b.live_bytes, iif(t.live_bytes - ifnull(l.bytes, 0) < max(n.min_size, 1), 0, NULL)) AS site_bytes,
         total(b.live_bytes) OVER (PARTITION BY t.at ORDER BY n.id) AS top,
         t.live_bytes - total(b.live_bytes) OVER (PARTITION BY t.at) AS other_bytes
  FROM moments t LEFT JOIN listed l ON l.at = t.at
  LEFT JOIN named n LEFT JOIN bands b ON b.at = t.at AND b.site_id = n.id
  ORDER BY t.at, n.id`;

interface Band {
  at: number;
  live_bytes: number;
  max_live_bytes: number;
  site_id: number | null;
  place: string;
  site_bytes: number | null;
  top: number;
  other_bytes: number;
}

function stack(rows: [Band, ...Band[]]) {
  const of = (site: number | null) => rows.filter(({ site_id }) => site_id === site);
  const intervals = of(rows[0].site_id);
  const sites = rows.filter(({ at, site_id }) => at === rows[0].at && site_id !== null);
  const bands = sites.map(({ site_id, place }, index): Series => ({
    label: `#${site_id} ${abridge(place)}`,
    link: href('site', { id: site_id }),
    color: PALETTE[index] ?? GREY,
    values: of(site_id).map((row) => row.site_bytes),
    tops: of(site_id).map((row) => row.top),
  }));
  const series: Series[] = [
    {
      label: 'Highest in the interval',
      color: `${GREY}b0`,
      values: intervals.map((row) => row.max_live_bytes),
    },
    {
      label: 'Other sites',
      color: `${GREY}55`,
      values: intervals.map((row) => row.other_bytes),
      tops: intervals.map((row) => row.live_bytes),
    },
    ...bands.reverse(),
  ];
  return { times: intervals.map(({ at }) => at), series };
}

const bounds = ({ range }: ChartProps) => ({ from: range?.[0] ?? null, to: range?.[1] ?? null });

const LONGEST_PHASES = sql`
  SELECT * FROM (
    SELECT name, started_at FROM phases
    WHERE started_at <= ifnull(:to, started_at) AND ifnull(ended_at >= :from, 1)
    ORDER BY coalesce(instructions, ended_at - started_at, 1 << 62) DESC LIMIT 200)
  ORDER BY started_at`;

const usePhases = (props: ChartProps) => useQuery<Phase>(query(LONGEST_PHASES, bounds(props))).rows;

export function HeapChart(props: ChartProps) {
  const phases = usePhases(props);
  return (
    <Panel<Band> {...props} query={query(stacked(useMoments()), bounds(props))}>
      {(rows) => <TimeChart {...props} {...stack(rows)} unit="bytes" phases={phases} />}
    </Panel>
  );
}

export function LineChart({ columns, ...props }: ChartProps & { columns: [string, ...string[]] }) {
  const phases = usePhases(props);
  return (
    <Panel<Record<string, number>>
      {...props}
      query={query(sql`
        WITH ${useMoments()}
        SELECT at, ${columns.join(', ')} FROM moments WHERE ${columns[0]} NOTNULL ORDER BY at`)}
    >
      {(rows) => (
        <TimeChart
          {...props}
          phases={phases}
          unit={unitOf(columns[0])}
          times={rows.map(({ at }) => Number(at))}
          series={columns.map((name, index) => ({
            label: labelOf(name),
            color: PALETTE[index] ?? GREY,
            values: rows.map((row) => row[name] ?? null),
          }))}
        />
      )}
    </Panel>
  );
}
