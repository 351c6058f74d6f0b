// The values on an object's page, which only a running program has.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { cleanUp, compile, launch, ROOT, runningPid, serve, sqlValues, start, Tab } from '../harness';

const launching = launch();
after(async () => {
  await (await launching).close();
  cleanUp();
});

compile(`${ROOT}/tests/programs/data/oddities.c`, 'oddities', '-g');
const program = await start('run', '-q', '-o', 'oddities.memq', '--', './oddities');
await program.tell('<img src=x onerror=alert(1)>');
const pid = runningPid();
const tab = await Tab.open(await launching, (await serve(pid)).address);
const values = () => tab.panel('Fields').locator('[data-column=value] code').allTextContents();

test('values are text, a pointer leads to its object, and a profile has neither', async () => {
  const [first, second] = sqlValues(pid, "SELECT id FROM objects WHERE function = 'add_note' ORDER BY id");
  await tab.go(`object?id=${Number(second)}`);
  assert.equal((await values())[1], '<img src=x onerror=alert(1)>\n');
  await tab.assertSound();
  await tab.click(new RegExp(`#${Number(first)}$`), 'Fields');
  assert.deepEqual(await values(), ['0', '<b>first</b>']);
  await tab.assertSound();

  await program.finish();
  await tab.visit((await serve('oddities.memq')).address);
  await tab.go(`object?id=${Number(first)}`);
  assert.equal(await tab.panel('Fields').count(), 0);
  await tab.assertSound();
});
