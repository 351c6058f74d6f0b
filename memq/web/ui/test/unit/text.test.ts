import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { abridge } from '../../src/core/abridge';
import { brief, exact, format, labelOf, unitOf } from '../../src/core/format';
import { consoleHref, href, parseRoute } from '../../src/core/route';
import { parseValue, query, sql, toCell, valueText } from '../../src/core/sql';

test('sizes and counts never round up to their next unit', () => {
  assert.deepEqual(
    [0, 1023, 1024, 1048570, -2048].map((size) => format(size, 'bytes')),
    ['0 B', '1023 B', '1.0 KiB', '1.0 MiB', '-2.0 KiB'],
  );
  assert.deepEqual(
    [999999, 1e6, 999.99e6].map((count) => format(count, 'count')),
    ['999,999', '1.0 M', '1.0 G'],
  );
  assert.deepEqual(
    [0, 1e-5, 0.125].map((share) => format(share, 'share')),
    ['0.0%', '<0.1%', '12.5%'],
  );
  assert.deepEqual(
    [4096, 1536, 1280, 100].map((size) => brief(size, 'bytes')),
    ['4 KiB', '1.5 KiB', '1.25 KiB', '100 B'],
  );
  assert.equal(exact(9007199254740993n, 'bytes'), '9,007,199,254,740,993 bytes');
});

test('a column is read by its name', () => {
  const names = ['bytes_at_peak', 'max_size', 'share', 'site_id', 'lines', 'byte_offset'];
  assert.deepEqual(names.map(unitOf), ['bytes', 'bytes', 'share', 'plain', 'count', 'plain']);
  assert.deepEqual(['d1_misses', 'lines', 'constructor'].map(labelOf), ['D1 misses', 'Lines', 'Constructor']);
});

test('unread bytes are named as written ones', () =>
  assert.equal(labelOf('unread_bytes'), 'Written, unread'));

test('a long name is abridged as the command does it', () => {
  const path = new URL('../../../../../tests/programs/long_names.json', import.meta.url);
  const cases = JSON.parse(readFileSync(path, 'utf8')) as Record<string, string>;
  assert.deepEqual(Object.keys(cases).map(abridge), Object.values(cases));
  assert.deepEqual(Object.values(cases).map(abridge), Object.values(cases));
});

test('any text survives the address', () => {
  const name = 'a?b#c&d=%20+/\u0001é\n';
  const { view, params } = parseRoute(href('function', { name, id: 0, gone: null }));
  assert.deepEqual(
    [view, [...params]],
    [
      'function',
      [
        ['name', name],
        ['id', '0'],
      ],
    ],
  );
  assert.equal(parseRoute('').view, 'overview');
  assert.equal(parseRoute(consoleHref(query('SELECT :a', { a: 1 }))).params.get('params'), '{"a":1}');
});

test('a query binds only the parameters that it uses', () => {
  const text = "SELECT :a, ':b', :constructor -- it's :c\n/* :d */ + :a";
  assert.deepEqual(query(text, { a: 1, b: 2 }).params, { a: 1, constructor: null });
});

test('SQL loses its margin, and a fragment takes the indentation of its place', () => {
  const text = sql`
    SELECT (
      ${'1\n+ 2'}
    )`;
  assert.equal(text, 'SELECT (\n  1\n  + 2\n)');
});

test('a parameter survives its field', () => {
  for (const value of [null, 0, -1.5, '', '12', 'main', "'a'", { int: '9007199254740993' }])
    assert.deepEqual(parseValue(valueText(value)), value);
  assert.equal(parseValue('0x10'), 16);
  assert.equal(toCell({ blob: '00ff' }), "x'00ff'");
});
