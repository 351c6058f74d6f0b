// The charts' queries run in the stock sqlite3, on made-up rows, against the plain way to the same answer.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { cellSize, cellsSql, COLOURINGS, statePath } from '../../src/charts/byte_cells';
import type { Cells } from '../../src/charts/byte_cells';
import { cacheLines } from '../../src/charts/cache_lines';
import { FINEST, flameSql, layOut, neighbour } from '../../src/charts/flame_tree';
import type { FlameRow } from '../../src/charts/flame_tree';

function rowsOf<T>(text: string, params: Record<string, string | number>): T[] {
  const input = text.replace(/:(\w+)/g, (_, name: string) =>
    typeof params[name] === 'string' ? `'${params[name]}'` : `${params[name]}`,
  );
  return JSON.parse(execFileSync('sqlite3', ['-json'], { input, encoding: 'utf8' })) as T[];
}

let seed = 1;
const random = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;

// Some names begin with others, and one sorts after all of ASCII.
const STEPS = ['a', 'ab', 'b', 'é'].map((name) => `\x01${name}\x1f`);
const PATHS = Array.from({ length: 1500 }, () => ({
  path: Array.from({ length: random(7) }, () => STEPS[random(4)]).join(''),
  value: 1 + random(10) ** 3,
}));
const SOURCE = `weighted(path, value) AS (VALUES ${PATHS.map(({ path, value }) => `('${path}', ${value})`).join()})`;
const sum = (wanted: (path: string) => boolean) =>
  PATHS.reduce((all, { path, value }) => all + (wanted(path) ? value : 0), 0);

for (const zoom of ['', '\x01a\x1f']) {
  test(`the flame graph has every wide node, exactly${zoom && ', when zoomed'}`, () => {
    const rows = rowsOf<FlameRow>(flameSql(SOURCE), { zoom, search: 'AB' });
    const total = (prefix: string) => sum((path) => path.startsWith(prefix));
    const isWide = (path: string) => FINEST * total(path) >= total(zoom);
    const children = (path: string) => STEPS.map((step) => path + step);
    const expected = (path: string): unknown[] => [
      {
        path,
        total: total(path),
        self: sum((other) => other === path),
        pruned: children(path).reduce((all, child) => all + (isWide(child) ? 0 : total(child)), 0),
        matched: sum((other) => other.startsWith(path) && other.includes('ab')),
      },
      ...children(path).filter(isWide).flatMap(expected),
    ];
    assert.deepEqual(
      rows.map(({ path, total, self, pruned, matched }) => ({ path, total, self, pruned, matched })),
      expected(zoom),
    );

    const boxes = layOut(rows);
    for (const box of boxes.slice(1)) {
      const [parent, next] = [neighbour(boxes, box, 'ArrowUp'), neighbour(boxes, box, 'ArrowRight')];
      assert(parent && box.key.startsWith(parent.key));
      assert.ok(box.start + box.value <= Math.min(parent.start + parent.value, next?.start ?? Infinity));
    }
  });
}

test('runs of bytes are cut into cells, and a gap stays empty', () => {
  const shadow =
    'CREATE TABLE shadow(object_id, byte_offset, size, written, read); INSERT INTO shadow VALUES (1, 0, 7, 1, 1), (1, 7, 6, 1, 0), (1, 20, 9, 0, 0), (2, 0, 99, 0, 1);';
  const cells = rowsOf<Cells>(shadow + cellsSql(COLOURINGS.use), { id: 1, from: 2, to: 23, cell: 4 });
  assert.deepEqual(
    cells.map(({ cell, both, written, untouched }) => [cell, both, written, untouched]),
    [
      [0, 4, 0, 0],
      [1, 1, 3, 0],
      [2, 0, 3, 0],
      [4, 0, 0, 2],
      [5, 0, 0, 1],
    ],
  );
  assert.equal(statePath(cells, COLOURINGS.use, 'both', 4), 'M0 0h1v1H0zM1.75 0h0.25v1H1.75z');
  assert.deepEqual([1, 4096, 4097].map(cellSize), [1, 1, 2]);
});

test('members are cut at cache lines, and those that overlap get lanes', () => {
  const members = [
    [0, 8],
    [0, 4],
    [60, 200],
    [260, 0],
  ].map(([byte_offset = 0, size = 0]) => ({ byte_offset, size }));
  assert.deepEqual(
    cacheLines(members).map(({ offset, pieces }) => [
      offset,
      ...pieces.map(({ start, size, lane }) => [start, size, lane]),
    ]),
    [
      [0, [0, 8, 0], [0, 4, 1], [60, 4, 0]],
      [256, [0, 4, 0]],
    ],
  );
});
