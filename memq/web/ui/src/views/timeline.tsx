import { HeapChart, LineChart } from '../charts/timeline_panels';
import type { ChartProps } from '../charts/timeline_panels';
import { column, labelled, text } from '../components/columns';
import { Filter, Tabs } from '../components/controls';
import { Facts } from '../components/facts';
import { idColumn, siteColumn, withSite } from '../components/links';
import { Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { format } from '../core/format';
import { amend, firstPages, go, here, useChoice, useNumber } from '../core/route';
import { useQuery } from '../core/session';
import { query, sql } from '../core/sql';

const LINES = {
  blocks: ['live_objects'],
  turnover: ['allocs', 'frees'],
  mappings: ['mapped_bytes'],
  stacks: ['stack_bytes'],
} satisfies Record<string, [string, ...string[]]>;
const CHARTS = ['heap', 'blocks', 'turnover', 'mappings', 'stacks'] as const;

// Intervals merge as a live run goes on, so this is the one that now holds :at. By default, the fullest.
const MOMENT = sql`
  SELECT at, seconds, live_bytes, max_live_bytes, live_objects, mapped_bytes, stack_bytes
  FROM timeline WHERE at >= min(ifnull(:at, 0), (SELECT max(at) FROM timeline))
  ORDER BY iif(:at IS NULL, -live_bytes, at), at LIMIT 1`;

const LIVE_OBJECTS = sql`
  SELECT id, site_id, function, file, line, size FROM objects
  WHERE kind = 'heap' AND allocated_at <= :at AND ifnull(freed_at > :at, 1)`;

const pick = (at: number | undefined) => amend({ ...firstPages(), at });

function Slider({ at }: { at: number }) {
  const times = useQuery<{ at: number }>(query('SELECT at FROM timeline ORDER BY at')).rows ?? [];
  const index = times.findIndex((row) => row.at >= at);
  return (
    <input
      type="range"
      aria-label="Moment"
      aria-valuetext={`${at} instructions`}
      max={times.length - 1}
      value={index}
      onInput={(event) => pick(times[event.currentTarget.valueAsNumber]?.at)}
    />
  );
}

function Moment({ at, asked }: { at: number; asked: number | null }) {
  const facts = [
    labelled('at', 'Instructions'),
    labelled('seconds', 'Seconds under memq'),
    'live_bytes',
    labelled('max_live_bytes', 'Highest in the interval'),
    'live_objects',
    'mapped_bytes',
    'stack_bytes',
  ];
  return (
    <>
      <Panel
        title="The moment"
        query={query(MOMENT, { at: asked })}
        tools={<Slider at={Math.min(asked ?? at, at)} />}
      >
        {([row]) => <Facts row={row} columns={facts} />}
      </Panel>
      <Table
        id="sites"
        title="Sites then"
        half
        params={{ at }}
        sort="live_bytes"
        columns={[siteColumn(), 'live_bytes']}
        from={withSite('SELECT site_id, live_bytes FROM site_timeline WHERE at = :at')}
        empty="Nothing was live."
        note="Each interval keeps its 48 largest sites, and up to 16 that keep growing."
      />
      <Table
        id="objects"
        title="Objects then"
        half
        cost="slow"
        params={{ at }}
        sort="size"
        from={LIVE_OBJECTS}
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
        SELECT id, name, started_at, ifnull(ended_at, started_at + instructions) AS ended_at,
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

export function Timeline() {
  const shown = useChoice('chart', CHARTS);
  const [from, to, asked] = [useNumber('from'), useNumber('to'), useNumber('at')];
  const moment = useQuery<{ at: number }>(query(MOMENT, { at: asked })).rows?.[0]?.at;
  const range: ChartProps['range'] = from !== null && to !== null && from < to ? [from, to] : undefined;
  const chart: ChartProps = {
    title: 'Over the run',
    height: 300,
    range,
    moment,
    onPick: pick,
    onZoom: (from, to) => go({ from, to }),
    note: 'Time is instructions executed. Drag to zoom, and click to pick a moment. A site counts among the others while it is not one of the 48 largest.',
    tools: (
      <>
        {range && (
          <Filter clears={{ from: null, to: null }}>
            {range.map((at) => format(at, 'count')).join(' to ')}
          </Filter>
        )}
        <Tabs name="chart" label="Chart" choices={CHARTS} />
      </>
    ),
  };
  return (
    <>
      {shown === 'heap' ? <HeapChart {...chart} /> : <LineChart {...chart} columns={LINES[shown]} />}
      {moment !== undefined && <Moment at={moment} asked={asked} />}
      <Phases />
    </>
  );
}
