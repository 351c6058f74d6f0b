// An object's bytes as a grid of equal cells, each split by the states of its bytes.
import { sql } from '../core/sql';

export const COLUMNS = 128;
const MOST_CELLS = 32 * COLUMNS;

// One way to tell bytes apart.
export interface Colouring {
  label: string;
  states: Record<string, string>; // Their names, in the order that a cell shows them.
  stateOfRun: string; // SQL, on a row of `shadow`.
}

export const COLOURINGS = {
  use: {
    label: 'Reads and writes',
    states: {
      untouched: 'Untouched',
      written: 'Written, never read',
      read: 'Read, never written',
      both: 'Written and read',
    },
    stateOfRun: "iif(written, iif(read, 'both', 'written'), iif(read, 'read', 'untouched'))",
  },
  definedness: {
    label: 'Defined bits',
    states: { defined: 'Defined', partly: 'Partly defined', undefined: 'Undefined' },
    stateOfRun: "CASE defined_bits WHEN 255 THEN 'defined' WHEN 0 THEN 'undefined' ELSE 'partly' END",
  },
} satisfies Record<string, Colouring>;

export const stateName = ({ states }: Colouring, state: string) => states[state] ?? 'Not kept';

// A cell's number, and its bytes in each state.
export type Cells = { cell: number } & Record<string, number>;

// The bytes in a cell: a power of two, so that rows begin at round offsets.
export const cellSize = (bytes: number) => 2 ** Math.max(0, Math.ceil(Math.log2(bytes / MOST_CELLS)));

export const cellsSql = ({ states, stateOfRun }: Colouring) => sql`
  -- Each run of bytes is cut where it crosses from one cell into the next.
  WITH RECURSIVE pieces(start, stop, state) AS (
    SELECT max(byte_offset, :from) - :from, min(byte_offset + size, :to) - :from,
           ${stateOfRun}
    FROM shadow WHERE object_id = :id AND byte_offset < :to AND byte_offset + size > :from
    UNION ALL
    SELECT (start / :cell + 1) * :cell, stop, state FROM pieces WHERE (start / :cell + 1) * :cell < stop)
  SELECT cell,
         ${Object.keys(states)
           .map((state) => `sum(size * (state = '${state}')) AS "${state}"`)
           .join(',\n')}
  FROM (SELECT start / :cell AS cell, min(stop, (start / :cell + 1) * :cell) - start AS size, state FROM pieces)
  GROUP BY cell`;

// An SVG path for one state, in a picture where a cell is 1 by 1. Its states lie side by side.
export function statePath(cells: Cells[], { states }: Colouring, state: string, size: number): string {
  const before = Object.keys(states).slice(0, Object.keys(states).indexOf(state));
  return cells
    .filter((cell) => cell[state])
    .map((cell) => {
      const x = (cell.cell % COLUMNS) + before.reduce((sum, other) => sum + (cell[other] ?? 0), 0) / size;
      return `M${x} ${Math.floor(cell.cell / COLUMNS)}h${(cell[state] ?? 0) / size}v1H${x}z`;
    })
    .join('');
}
