// Undefined values: their origins in the Errors view, and their bits in the byte map.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { cleanUp, compile, launch, ROOT, run, serve, sqlValues, Tab } from '../harness';

const PROFILE = 'origins.memq';

const launching = launch();
after(async () => {
  await (await launching).close();
  cleanUp();
});

compile(`${ROOT}/tests/programs/analyses/origins.cpp`, 'origins', '-g', '-Wl,--no-as-needed', '-lstdc++');
run('memq', 'run', '-q', '--log-file=log', '--collect=errors,variables', '-o', PROFILE, '--', './origins');
const tab = await Tab.open(await launching, (await serve(PROFILE)).address);

const textOf = async (panel: string, selector: string) =>
  (await tab.panel(panel).locator(selector).allTextContents()).join('\n');

test('an error is found by its origin, and leads to the origin’s stack', async () => {
  await tab.go('errors?errors.search=Limits.high in a heap block from heap_field');
  assert.match(
    await textOf('Memory errors', '.origin'),
    /^Origin heap struct Limits.high heap_fieldorigins.cpp:\d+$/,
  );
  await tab.click('#5', 'Memory errors');
  assert.equal(await textOf('Error #5', '[data-column=origin_name] dd'), 'struct Limits.high');
  assert.equal(
    await textOf('Origin: the allocation that left it undefined', '.name'),
    'malloc\nheap_field\nmain',
  );
  await tab.assertSound();
});

test('the byte map tells defined, partly defined and undefined bytes, of a freed object too', async () => {
  const id = Number(sqlValues(PROFILE, "SELECT id FROM objects WHERE name = 'freed'")[0]);
  await tab.go(`object?id=${id}`);
  assert.deepEqual(await tab.figures(`Object #${id}`, 'undefined_bytes'), [897]);
  assert.deepEqual(await tab.figures(`Object #${id}`, 'partly_defined_bytes'), [3]);
  await tab.click('Defined bits', 'Byte map');
  assert.deepEqual(await tab.figures('Byte map', '.legend [data-value]'), [100, 3, 897]);
  assert.equal(await textOf('Runs of bytes', 'code'), '00000000\n11111111\n11110000');
  await tab.assertSound();
});

test('a profile of format 1 has errors and byte maps without them', async () => {
  run('sh', '-c', 'xz -dc "$0" > old.memq', `${ROOT}/tests/formats/1/analyses.xz`);
  await tab.visit((await serve('old.memq')).address);
  await tab.go('errors');
  await tab.click('#1', 'Memory errors');
  assert.match(await textOf('Error #1', '[data-column=message] dd'), /^1 byte at offset 1,003/);
  await tab.assertSound();
  const id = Number(sqlValues('old.memq', 'SELECT object_id FROM errors WHERE id = 1')[0]);
  await tab.go(`object?id=${id}&bytes=definedness`);
  assert.match(await textOf('Byte map', '.legend'), /Untouched/);
  await tab.assertSound();
});
