// A native profile: no view shows what was not measured, times are real, and resident memory leads to a line.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { cleanUp, compile, launch, ROOT, run, serve, sqlValues, Tab } from '../harness';

const PROFILE = 'native.memq';

const launching = launch();
after(async () => {
  await (await launching).close();
  cleanUp();
});

compile(`${ROOT}/tests/cases/native/fragmentation.c`, 'fragmentation', '-g');
run('memq', 'run', '-q', '--native', '-o', PROFILE, '--', './fragmentation');
const tab = await Tab.open(await launching, (await serve(PROFILE)).address);

test('no view has a column of accesses or instructions', async () => {
  const menu = await tab.page
    .locator('nav a:not(.off)')
    .evaluateAll((all) => all.map((a) => a.getAttribute('href')));
  for (const route of [...menu.map((link) => link?.slice(2) ?? ''), 'site?id=1', 'function?name=main']) {
    await tab.go(route);
    await tab.assertSound();
    const columns = '[data-column=instructions], [data-column=reads], [data-column=unwritten_bytes]';
    assert.equal(await tab.page.locator(columns).count(), 0, route);
  }
});

test('times have a unit of real time', async () => {
  await tab.go('timeline');
  assert.match(
    (await tab.page.locator('.legend .faint').first().textContent()) ?? '',
    /^After [\d.]+ [µm]?s$/,
  );
});

test('the resident set leads to the site that pins it', async () => {
  await tab.go('resident');
  const pinned = await tab.figures('Sites that pin free memory', 'pinned_bytes');
  assert.deepEqual(pinned.slice(0, 1), sqlValues(PROFILE, 'SELECT max(pinned_bytes) FROM sites'));
  await tab.click(/add_receipt/, 'Sites that pin free memory');
  await tab.assertSound();
});
