// An object's page lists its traced writes.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { cleanUp, compile, launch, ROOT, run, serve, sqlValues, Tab } from '../harness';

const launching = launch();
after(async () => {
  await (await launching).close();
  cleanUp();
});

compile(`${ROOT}/examples/overrun/chat.c`, 'chat', '-g');
run(
  'memq',
  'run',
  '-q',
  '--collect=variables',
  '--trace-writes=user.rights',
  '-o',
  'chat.memq',
  '--',
  './chat',
);
const tab = await Tab.open(await launching, (await serve('chat.memq')).address);

test('the latest write comes first, and leads to its stack', async () => {
  const last = (column: string) =>
    Number(sqlValues('chat.memq', `SELECT ${column} FROM traced_writes ORDER BY id DESC LIMIT 1`)[0]);
  await tab.go(`object?id=${last('object_id')}`);
  const rows = await tab.panel('Traced writes').locator('tbody tr').allTextContents();
  assert.match(rows[0] ?? '', /12336change_nick/);
  assert.match(rows.at(-1) ?? '', /user\.rights1601sign_up/);
  await tab.go(`object?id=${last('object_id')}&write=${last('id')}`);
  const stack = await tab
    .panel(`Write #${last('id')}`)
    .locator('.name')
    .allTextContents();
  assert.deepEqual(stack.slice(-2), ['change_nick', 'main']);
  await tab.assertSound();
});
