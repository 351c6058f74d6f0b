// Functions of one name are told apart by where they are declared: a line belongs to the last one before it. Without
// debug info, an address does.
import { useSession } from '../core/session';
import { sql } from '../core/sql';

export const GONE = 'gone'; // Starts the id of a function that only the baseline has.

type Schema = '' | 'baseline.';

const withInlined = (schema: Schema, tables: ReadonlySet<string>) =>
  `SELECT name, file, line, id, signature, module, address FROM ${schema}functions` +
  (tables.has(`${schema}_inlined_functions`)
    ? `\nUNION ALL SELECT name, file, line, NULL, NULL, NULL, NULL FROM ${schema}_inlined_functions`
    : '');

// A query for (name, file, line, end_line).
export function useDeclarations(): string {
  const { tables } = useSession();
  return sql`
    SELECT *, lead(line, 1, 1 << 32) OVER (PARTITION BY name, file ORDER BY line) AS end_line
    FROM (SELECT DISTINCT name, file, line FROM (${withInlined('', tables)}))`;
}

// A function has the lines of a file, or the addresses of a module, from `start` up to `stop`.
const extents = (schema: Schema, tables: ReadonlySet<string>, names: string) => sql`
  SELECT *, lead(start, 1, 1 << 62) OVER (PARTITION BY name, unit ORDER BY start) AS stop
  FROM (SELECT name, ifnull(file, module) AS unit, ifnull(iif(file IS NULL, address, line), 0) AS start,
               file, line, min(id) AS id, min(signature) AS signature
        FROM (${withInlined(schema, tables)})
        WHERE name IN ${names} GROUP BY 1, 2, 3)`;

const identities = (schema: Schema, tables: ReadonlySet<string>) => sql`
  SELECT DISTINCT name, file, line, iif(file IS NULL, id, NULL) FROM (${withInlined(schema, tables)})`;

// For a WITH clause: `namesakes`, the functions that share their name. Each has a file and line, or else an id.
export function useNamesakes(): string {
  const { tables } = useSession();
  return sql`
    shared_names AS (SELECT name FROM (${identities('', tables)}) GROUP BY name HAVING count(*) > 1),
    namesakes AS MATERIALIZED (${extents('', tables, 'shared_names')})`;
}

// The same with `old_namesakes`, for the baseline's frames. One that this run has too takes on its id, file and
// line here. Lines move between builds, so the two are paired by their signature or, if inlined, by their order.
export function useNamesakesOfBoth(): string {
  const { tables } = useSession();
  const inTurn = (schema: Schema) => sql`
    SELECT *, row_number() OVER (alike ORDER BY unit, start) AS turn, count(*) OVER alike AS turns
    FROM (${extents(schema, tables, 'shared_names')})
    WINDOW alike AS (PARTITION BY name, short_path(file))`;
  return sql`
    shared_names AS MATERIALIZED (
      SELECT name FROM (SELECT *, 1 AS is_new FROM (${identities('', tables)})
                        UNION ALL SELECT *, 0 FROM (${identities('baseline.', tables)}))
      GROUP BY name HAVING sum(is_new) > 1 OR sum(NOT is_new) > 1 OR count(DISTINCT short_path(file)) > 1),
    namesakes AS MATERIALIZED (${inTurn('')}),
    old_namesakes AS MATERIALIZED (
      SELECT o.name, o.unit, o.start, o.stop, iif(n.name IS NULL, '${GONE}' || ifnull(o.id, ''), n.id) AS id,
             ifnull(n.file, o.file) AS file, ifnull(n.line, o.line) AS line,
             max(2 * (n.unit = o.unit) + (n.turn = o.turn)) AS likeness
      FROM (${inTurn('baseline.')}) o
      LEFT JOIN namesakes n ON n.name = o.name AND short_path(n.file) IS short_path(o.file)
                           AND ifnull(n.signature = o.signature, n.turn = o.turn AND n.turns = o.turns)
      GROUP BY 1, 2, 3)`;
}

// Joins a row `f` of frames to its row `n` of namesakes, if it has one.
export const joinNamesake = (namesakes = 'namesakes') => sql`
  LEFT JOIN ${namesakes} n
    ON n.name = f.function AND n.unit = ifnull(f.file, f.module)
   AND iif(f.file IS NULL, f.address, f.line) BETWEEN n.start AND n.stop - 1`;
