import { sql } from '../core/sql';
import { column } from './columns';

// What tells apart the sites of one line: the next few frames. The `row` needs a stack_id and a Place.
export const callersOf = (row: string, frames: string) => sql`
  (SELECT group_concat(name, ' ← ') FROM (
    SELECT f.function || ifnull(':' || f.line, '') AS name FROM ${frames} f
    WHERE f.stack_id = ${row}.stack_id AND NOT f.in_runtime AND f.depth > (
      SELECT min(depth) FROM ${frames}
      WHERE stack_id = ${row}.stack_id AND function = ${row}.function AND line IS ${row}.line)
    ORDER BY f.depth LIMIT 5))`;

export const CALLERS = callersOf('listed', 'frames');

export const CALLERS_COLUMN = column({
  key: 'callers',
  label: 'Called from',
  layout: 'wide',
  cell: ({ callers }) => (
    <span class="faint" title={String(callers ?? '')}>
      {callers}
    </span>
  ),
});
