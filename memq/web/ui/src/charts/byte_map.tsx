import { useState } from 'preact/hooks';
import { Filter, Tabs } from '../components/controls';
import { Figure } from '../components/figure';
import { Panel } from '../components/panel';
import { brief, exact, format } from '../core/format';
import { go, useChoice, useNumber } from '../core/route';
import { useQuery } from '../core/session';
import { query, sql } from '../core/sql';
import { cellSize, cellsSql, COLOURINGS, COLUMNS, stateName, statePath } from './byte_cells';
import type { Cells, Colouring } from './byte_cells';

interface Span {
  id: number;
  from: number;
  to: number;
  cell: number;
}

const CHOICES = ['use', 'definedness'] as const;

// The colouring that the URL asks for. Only --collect=errors records defined bits.
export function useColouring(hasBits: boolean): Colouring {
  const choice = useChoice('bytes', CHOICES);
  return COLOURINGS[hasBits ? choice : 'use'];
}

const totalsSql = ({ stateOfRun }: Colouring) => sql`
  WITH known AS (
    SELECT ${stateOfRun} AS state,
           sum(min(byte_offset + size, :to) - max(byte_offset, :from)) AS bytes
    FROM shadow WHERE object_id = :id AND byte_offset < :to AND byte_offset + size > :from
    GROUP BY 1)
  SELECT state, bytes FROM known
  UNION ALL
  SELECT * FROM (SELECT 'unknown', :to - :from - sum(bytes) AS missing FROM known) WHERE missing`;

function Legend({ span, colouring }: { span: Span; colouring: Colouring }) {
  const { rows = [] } = useQuery<{ state: string; bytes: number }>(query(totalsSql(colouring), { ...span }));
  return (
    <ul class="legend inline">
      {rows.map(({ state, bytes }) => (
        <li key={state} data-column={state}>
          <i data-state={state} /> {stateName(colouring, state)} <Figure value={bytes} unit="bytes" />
        </li>
      ))}
    </ul>
  );
}

function describe(cells: Cells[], index: number, { from, to, cell }: Span, colouring: Colouring): string {
  const found = cells.find((each) => each.cell === index);
  const states = Object.keys(colouring.states)
    .filter((state) => found?.[state])
    .map((state) => `${stateName(colouring, state)}: ${exact(found?.[state] ?? 0, 'bytes')}`);
  const start = from + index * cell;
  return start < to
    ? `At offset ${exact(start, 'count')} · ${states.join(' · ') || stateName(colouring, 'unknown')}`
    : '';
}

function Picture({ cells, span, colouring }: { cells: Cells[]; span: Span; colouring: Colouring }) {
  const [pointed, point] = useState<number>();
  const count = (span.to - span.from) / span.cell;
  const rows = Math.ceil(count / COLUMNS);
  const rowBytes = COLUMNS * span.cell;
  const lastRow = count - (rows - 1) * COLUMNS;

  function cellAt(event: MouseEvent) {
    const { left, top, width, height } = (event.currentTarget as Element).getBoundingClientRect();
    const row = Math.floor((rows * (event.clientY - top)) / height);
    return Math.max(0, row * COLUMNS + Math.floor((COLUMNS * (event.clientX - left)) / width));
  }
  function zoom(event: MouseEvent) {
    const from = span.from + Math.floor(cellAt(event) / COLUMNS) * rowBytes;
    if (span.cell > 1 && from < span.to) go({ from, to: Math.min(span.to, from + rowBytes) });
  }
  const offsets = Array.from({ length: Math.ceil(rows / 4) }, (_, index) => 4 * index * rowBytes);
  return (
    <div class="byte-map" style={{ '--rows': rows }}>
      <Legend span={span} colouring={colouring} />
      <ol aria-hidden="true">
        {offsets.map((offset) => (
          <li key={offset}>
            {span.from ? '+' : ''}
            {brief(offset, 'bytes')}
          </li>
        ))}
      </ol>
      <svg
        viewBox={`0 0 ${COLUMNS} ${rows}`}
        preserveAspectRatio="none"
        role="img"
        aria-label="The states of its bytes"
        class={span.cell > 1 ? 'zoomable' : undefined}
        onClick={zoom}
        onMouseMove={(event) => point(cellAt(event))}
        onMouseLeave={() => point(undefined)}
      >
        <defs>
          <pattern
            id="hatch"
            width="0.5"
            height="0.5"
            patternUnits="userSpaceOnUse"
            patternTransform="rotate(45)"
          >
            <rect width="0.1" height="0.5" />
          </pattern>
          <pattern id="gaps" width="1" height="1" patternUnits="userSpaceOnUse">
            <path d="M0 0.92h0.9V0H1v1H0z" />
          </pattern>
        </defs>
        <path d={`M0 0H${COLUMNS}V${rows - 1}H${lastRow}v1H0z`} fill="url(#hatch)" />
        {Object.keys(colouring.states).map((state) => (
          <path key={state} data-state={state} d={statePath(cells, colouring, state, span.cell)} />
        ))}
        <rect width={COLUMNS} height={rows} fill="url(#gaps)" />
      </svg>
      <p class="faint">
        {pointed === undefined
          ? `A cell is ${format(span.cell, 'bytes')}.${span.cell > 1 ? ' Click a row to zoom in.' : ''}`
          : describe(cells, pointed, span, colouring)}
      </p>
    </div>
  );
}

export function ByteMap({ id, size, hasBits }: { id: number; size: number; hasBits: boolean }) {
  const colouring = useColouring(hasBits);
  const asked = { from: useNumber('from') ?? 0, to: Math.min(size, useNumber('to') ?? size) };
  const { from, to } = asked.from < asked.to ? asked : { from: 0, to: size };
  const span = { id, from, to, cell: cellSize(to - from) };
  const zoomed = (from > 0 || to < size) && (
    <Filter clears={{ from: null, to: null }}>
      Bytes {exact(from, 'count')} to {exact(to - 1, 'count')}
    </Filter>
  );
  return (
    <Panel<Cells>
      title="Byte map"
      query={query(cellsSql(colouring), { ...span })}
      tools={
        <>
          {zoomed}
          {hasBits && (
            <Tabs
              name="bytes"
              label="Colour by"
              choices={CHOICES}
              describe={(choice) => COLOURINGS[choice].label}
            />
          )}
        </>
      }
      empty="The states of these bytes were not kept. A profile has those of the 1,000 largest objects, or of all live ones with --save=shadow."
      note="A freed or saved object keeps its first 2,048 runs of bytes and its last. A freed one is shown as it was at its free. Calloc’s zeroing is no write."
    >
      {(cells) => <Picture cells={cells} span={span} colouring={colouring} />}
    </Panel>
  );
}
