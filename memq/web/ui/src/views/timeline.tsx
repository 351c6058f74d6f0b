import { useMoments } from '../charts/moments';
import { HeapChart, LineChart } from '../charts/timeline_panels';
import type { ChartProps } from '../charts/timeline_panels';
import { column, labelled, text } from '../components/columns';
import { Filter, Tabs } from '../components/controls';
import { Facts } from '../components/facts';
import { idColumn, siteColumn, withSite } from '../components/links';
import { Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { describeTime, format, timeUnit } from '../core/format';
import { isNative } from '../core/recorder';
import { amend, firstPages, go, here, useChoice, useNumber } from '../core/route';
import { OneInstant, useQuery, useSession } from '../core/session';
import { query, sql } from '../core/sql';

const LINES = {
  blocks: ['live_objects'],
  turnover: ['allocs', 'frees'],
  mappings: ['mapped_bytes'],
  stacks: ['stack_bytes'],
  resident: ['resident_bytes', 'live_bytes'],
} satisfies Record<string, [string, ...string[]]>;
const charts = () => ['heap', 'blocks', 'turnover', 'mappings', isNative() ? 'resident' : 'stacks'] as const;

// A WITH clause whose `moment` is the first from :at on, or by default the run's peak. Moments come and go as a
// program runs, so each panel's query finds it anew.
function useMoment() {
  return sql`
    WITH ${useMoments()},
    moment AS MATERIALIZED (
      SELECT * FROM moments WHERE at >= min(ifnull(:at, 0), (SELECT max(at) FROM timeline))
      ORDER BY iif(:at IS NULL, -live_bytes, at), at LIMIT 1)`;
}

const FACTS = 'SELECT * FROM moment';

const LIVE_SITES = 'SELECT site_id, live_bytes FROM moment_sites WHERE at = (SELECT at FROM moment)';

const LIVE_OBJECTS = sql`
  SELECT id, site_id, function, file, line, size FROM objects
  WHERE kind = 'heap' AND allocated_at <= (SELECT at FROM moment) AND ifnull(freed_at > (SELECT at FROM moment), 1)`;

const pick = (at: number | undefined) => amend({ ...firstPages(), at });

function Slider({ at = 0 }: { at?: number }) {
  const times =
    useQuery<{ at: number }>(query(`WITH ${useMoments()} SELECT at FROM moments ORDER BY at`)).rows ?? [];
  const index = times.findIndex((row) => row.at >= at);
  return (
    <input
      type="range"
      aria-label="Moment"
      aria-valuetext={isNative() ? describeTime(at) : `${at} instructions`}
      max={times.length - 1}
      value={index}
      onInput={(event) => pick(times[event.currentTarget.valueAsNumber]?.at)}
    />
  );
}

function Moment({ asked }: { asked: number | null }) {
  const moment = useMoment();
  const params = { at: asked };
  const figures = query(`${moment}\n${FACTS}`, params);
  const shown = useQuery<{ at: number }>(figures).rows?.[0];
  const tools = (
    <>
      <Slider at={shown && Math.min(asked ?? shown.at, shown.at)} />
      <button aria-disabled={asked === null} onClick={() => pick(undefined)}>
        Go to the peak
      </button>
    </>
  );
  const facts = [
    ...(isNative()
      ? [labelled('at', 'Time'), 'resident_bytes']
      : [labelled('at', 'Instructions'), labelled('seconds', 'Seconds under memq')]),
    'live_bytes',
    labelled('max_live_bytes', 'Highest in the interval'),
    'live_objects',
    'mapped_bytes',
    'stack_bytes',
  ];
  return (
    <>
      <Panel title="The moment" query={figures} tools={tools}>
        {([row]) => <Facts row={row} columns={facts} />}
      </Panel>
      <Table
        id="sites"
        title="Sites then"
        half
        params={params}
        sort="live_bytes"
        columns={[siteColumn(), 'live_bytes']}
        from={withSite(`${moment}\n${LIVE_SITES}`)}
        empty="Nothing was live."
        note="Each moment keeps its 48 largest sites, and the end of an interval up to 16 more that keep growing."
      />
      <Table
        id="objects"
        title="Objects then"
        half
        cost="slow"
        params={params}
        sort="size"
        from={`${moment}\n${LIVE_OBJECTS}`}
        columns={[idColumn('id', 'object', 'Object'), siteColumn(), 'size']}
        empty="None that still has a row."
        note={<Notices kinds={['objects_capped']} />}
      />
    </>
  );
}

function Phases() {
  const name = column({
    ...text('name', 'Phase'),
    layout: 'wide',
    cell: (row) => <a href={here({ from: row.started_at, to: row.ended_at })}>{row.name ?? `#${row.id}`}</a>,
  });
  return (
    <Table
      id="phases"
      title="Phases"
      sort="-started_at"
      empty="The program named none. MEMQ_PHASE in memq.h begins one."
      from={sql`
        SELECT id, name, started_at, ifnull(ended_at, ${isNative() ? '(SELECT duration FROM process)' : 'started_at + instructions'}) AS ended_at,
               instructions, allocs, allocated_bytes, peak_bytes, reads, writes
        FROM phases`}
      columns={[
        name,
        'started_at',
        'instructions',
        'allocs',
        'allocated_bytes',
        'peak_bytes',
        'reads',
        'writes',
      ]}
    />
  );
}

function Panels() {
  const merged = useSession().status.pid === null;
  const shown = useChoice('chart', charts());
  const [from, to, asked] = [useNumber('from'), useNumber('to'), useNumber('at')];
  const moment = useQuery<{ at: number }>(query(`${useMoment()}\n${FACTS}`, { at: asked })).rows?.[0]?.at;
  const range: ChartProps['range'] = from !== null && to !== null && from < to ? [from, to] : undefined;
  const chart: ChartProps = {
    title: 'Over the run',
    height: 300,
    range,
    moment,
    onPick: pick,
    onZoom: (from, to) => go({ from, to }),
    note: `Time is ${isNative() ? 'real time' : 'instructions executed'}. Drag to zoom, and click to pick a moment or a spike. A site counts among the others while it is not one of the 48 largest.`,
    tools: (
      <>
        {range && (
          <Filter clears={{ from: null, to: null }}>
            {range.map((at) => format(at, timeUnit())).join(' to ')}
          </Filter>
        )}
        <Tabs name="chart" label="Chart" choices={charts()} />
      </>
    ),
  };
  return (
    <>
      {shown === 'heap' ? <HeapChart {...chart} /> : <LineChart {...chart} columns={LINES[shown]} />}
      {!merged && <Moment asked={asked} />}
      <Phases />
    </>
  );
}

export const Timeline = () => (
  <OneInstant.Provider value>
    <Panels />
  </OneInstant.Provider>
);
