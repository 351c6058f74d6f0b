// An object's bytes as a grid of equal cells, each split by the states of its bytes.
import { sql } from '../core/sql';

export const COLUMNS = 128;
const MOST_CELLS = 32 * COLUMNS;

export const STATES = ['untouched', 'written', 'read', 'both'] as const;
export type Cells = Record<(typeof STATES)[number] | 'cell', number>;

export const STATE_OF_RUN = "iif(written, iif(read, 'both', 'written'), iif(read, 'read', 'untouched'))";

// The bytes in a cell: a power of two, so that rows begin at round offsets.
export const cellSize = (bytes: number) => 2 ** Math.max(0, Math.ceil(Math.log2(bytes / MOST_CELLS)));

export const CELLS = sql`
  -- Each run of bytes is cut where it crosses from one cell into the next.
  WITH RECURSIVE pieces(start, stop, state) AS (
    SELECT max(byte_offset, :from) - :from, min(byte_offset + size, :to) - :from,
           ${STATE_OF_RUN}
    FROM shadow WHERE object_id = :id AND byte_offset < :to AND byte_offset + size > :from
    UNION ALL
    SELECT (start / :cell + 1) * :cell, stop, state FROM pieces WHERE (start / :cell + 1) * :cell < stop)
  SELECT cell,
         ${STATES.map((state) => `sum(size * (state = '${state}')) AS "${state}"`).join(',\n')}
  FROM (SELECT start / :cell AS cell, min(stop, (start / :cell + 1) * :cell) - start AS size, state FROM pieces)
  GROUP BY cell`;

// An SVG path for one state, in a picture where a cell is 1 by 1. Its states lie side by side.
export function statePath(cells: Cells[], state: (typeof STATES)[number], size: number): string {
  const before = STATES.slice(0, STATES.indexOf(state));
  return cells
    .filter((cell) => cell[state])
    .map((cell) => {
      const x = (cell.cell % COLUMNS) + before.reduce((sum, other) => sum + cell[other], 0) / size;
      return `M${x} ${Math.floor(cell.cell / COLUMNS)}h${cell[state] / size}v1H${x}z`;
    })
    .join('');
}
