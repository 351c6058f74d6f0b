// From weighted paths to the boxes of a flame graph. A path is a string of steps, each of them a character
// for its kind, a name, and END. Where others have that name, an id, a line and a file follow it, each after FIELD.
import { joinNamesake } from '../components/declarations';
import { sql, sumOf } from '../core/sql';

const KINDS = ['function', 'runtime', 'loop', 'module', 'file', 'omitted'] as const;
const FIELD = 30;
const END = 31;
export const FINEST = 400; // A box narrower than this part of the graph is pruned.

export type Kind = (typeof KINDS)[number];

export const step = (kind: Kind, name: string) =>
  `char(${KINDS.indexOf(kind) + 1}) || ${name} || char(${END})`;

// What follows a name in a step, if `isShared`.
export const identity = (isShared: string, id: string, line: string, file: string) =>
  `iif(${isShared}, ${[id, line, file].map((field) => `char(${FIELD}) || ifnull(${field}, '')`).join(' || ')}, '')`;

const FRAME = `f.function || ${identity('n.name NOTNULL', 'n.id', 'n.line', 'n.file')}`;

// The path of the stack of a site `s`, from the table `frames` of its profile. It needs that profile's
// namesakes, of components/declarations.ts.
export const stackPath = (frames: string, up: boolean, own: boolean) => sql`
  (SELECT ifnull(group_concat(step, ''), '') FROM (
    SELECT iif(f.in_runtime, ${step('runtime', FRAME)},
               ${step('function', FRAME)}) AS step
    FROM ${frames} f ${joinNamesake(frames === 'frames' ? 'namesakes' : 'old_namesakes')}
    WHERE f.stack_id = s.stack_id AND NOT f.in_allocator${own ? ' AND NOT f.in_runtime' : ''}
    ORDER BY f.depth${up ? '' : ' DESC'}))`;

export const isUnderZoom = (path: string) => `substr(${path}, 1, length(:zoom)) = :zoom`;

// Whether a name on the path has :search in it.
const IS_MATCHED = sql`
  instr(lower(path), lower(:search)) AND EXISTS (
    WITH RECURSIVE tails(tail) AS (
      SELECT lower(path) UNION ALL SELECT substr(tail, instr(tail, char(${END})) + 1) FROM tails
      WHERE instr(tail, char(${FIELD})) AND instr(tail, char(${END})))
    SELECT 1 FROM tails WHERE instr(tail, lower(:search)) BETWEEN 1 AND instr(tail || char(${FIELD}), char(${FIELD})))`;

interface Step {
  kind: Kind;
  name: string;
  id?: string;
  line?: string;
  file?: string;
  path: string;
}

export function stepsOf(path: string): Step[] {
  let prefix = '';
  const end = String.fromCharCode(END);
  return path
    .split(end)
    .slice(0, -1)
    .map((text) => {
      const [name = '', id, line, file] = text.slice(1).split(String.fromCharCode(FIELD));
      return {
        kind: KINDS[text.charCodeAt(0) - 1] ?? 'function',
        name,
        id,
        line,
        file,
        path: (prefix += text + end),
      };
    });
}

export interface FlameRow {
  path: string;
  total: number;
  self: number;
  pruned: number;
  share: number;
  matched: number; // Of the total, what has :search on its path.
  before?: number; // In a differential graph, whose totals are the sizes of changes.
  after?: number;
}

const each = (names: string[], column: (name: string) => string) =>
  names.map((name) => `, ${column(name)}`).join('');

// `source` defines weighted(path, value). The rows are the wide nodes from :zoom down, parents first. `sums` are
// further columns of it, none negative, to add up for each node.
export const flameSql = (source: string, sums: string[] = []) => sql`
  WITH RECURSIVE
  ${source},
  paths AS MATERIALIZED (
    SELECT path, sum(value) AS value, sum(sum(value)) OVER (ORDER BY path) AS reached${each(sums, sumOf)}
    FROM weighted WHERE ${isUnderZoom('path')} GROUP BY path),
  least(width) AS MATERIALIZED (SELECT (sum(value) + ${FINEST - 1}) / ${FINEST} FROM paths),
  -- With the paths laid end to end, a wide node covers a multiple of the width. So only the paths that do
  -- are split into their prefixes.
  prefixes(path, parent, rest) AS (
    SELECT :zoom, NULL, substr(path, length(:zoom) + 1) FROM paths, least
    WHERE reached / width > (reached - value) / width
    UNION ALL
    SELECT path || substr(rest, 1, instr(rest, char(${END}))), path, substr(rest, instr(rest, char(${END})) + 1)
    FROM prefixes WHERE instr(rest, char(${END}))),
  candidates AS MATERIALIZED (SELECT DISTINCT path, parent FROM prefixes),
  -- A node's total is what a running sum gains between its own path and its last descendant's.
  running AS (
    SELECT node, parent, side, sum(value) OVER so_far AS value, sum(matched) OVER so_far AS matched${each(sums, (name) => `sum(${name}) OVER so_far AS ${name}`)}
    FROM (SELECT path, NULL AS node, NULL AS parent, 1 AS side, value,
                 iif(${IS_MATCHED}, value, 0) AS matched${each(sums, String)} FROM paths
          UNION ALL SELECT path, path, parent, 0, 0, 0${each(sums, () => '0')} FROM candidates
          UNION ALL SELECT path, path, parent, 2, 0, 0${each(sums, () => '0')} FROM candidates
          UNION ALL SELECT path || char(${END}), path, parent, 3, 0, 0${each(sums, () => '0')} FROM candidates)
    WINDOW so_far AS (ORDER BY path, side)),
  nodes AS MATERIALIZED (
    SELECT node AS path, parent, max(value) - min(value) AS total, max(matched) - min(matched) AS matched,
           max(value * (side = 2)) - min(value) AS self${each(sums, (name) => `max(${name}) - min(${name}) AS ${name}`)}
    FROM running WHERE node IS NOT NULL GROUP BY node HAVING total >= (SELECT width FROM least))
  SELECT n.path, n.total, n.self, n.total - n.self - ifnull(c.total, 0) AS pruned, n.matched,
         1.0 * n.total / (SELECT max(total) FROM nodes) AS share${each(sums, (name) => `n.${name}`)}
  FROM nodes n LEFT JOIN (SELECT parent, sum(total) AS total FROM nodes GROUP BY parent) c ON c.parent = n.path
  ORDER BY n.path`;

export interface Box extends Omit<Step, 'kind' | 'path'> {
  key: string;
  kind: Kind | 'pruned' | 'all';
  row: FlameRow; // A pruned box has its parent's.
  value: number;
  start: number; // In the metric's unit.
  depth: number;
}

// Children lie side by side from their parent's left edge, and then comes what was pruned.
export function layOut(rows: FlameRow[]): Box[] {
  const boxes: Box[] = [];
  const open = new Map<string, { next: number; depth: number }>();
  for (const row of rows) {
    const steps = stepsOf(row.path);
    const parent = open.get(steps.at(-2)?.path ?? '') ?? { next: 0, depth: -1 };
    const box = {
      ...(steps.at(-1) ?? { kind: 'all' as const, name: 'All' }),
      key: row.path,
      row,
      value: row.total,
      start: parent.next,
      depth: parent.depth + 1,
    };
    parent.next += row.total;
    open.set(row.path, { next: box.start, depth: box.depth });
    boxes.push(box);
    if (row.pruned) {
      const start = box.start + row.total - row.self - row.pruned;
      boxes.push({
        key: `${row.path}…`,
        kind: 'pruned',
        name: 'Smaller ones',
        row,
        value: row.pruned,
        start,
        depth: box.depth + 1,
      });
    }
  }
  return boxes.sort((a, b) => a.depth - b.depth || a.start - b.start);
}

// Where an arrow key leads from a box.
export function neighbour(boxes: Box[], from: Box, key: string): Box | undefined {
  const level = (offset: number) => boxes.filter(({ depth }) => depth === from.depth + offset);
  if (key === 'ArrowLeft') return level(0).findLast(({ start }) => start < from.start);
  if (key === 'ArrowRight') return level(0).find(({ start }) => start > from.start);
  if (key === 'ArrowUp') return level(-1).findLast(({ start }) => start <= from.start);
  if (key === 'ArrowDown')
    return level(1).find(({ start }) => start >= from.start && start < from.start + from.value);
}
