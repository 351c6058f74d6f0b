import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import type { Query, Result } from '../../src/backend/backend';
import { Scheduler } from '../../src/core/scheduler';
import type { Cost } from '../../src/core/scheduler';

// A backend whose every request takes `workMs` of a made-up clock.
function setUp(workMs: number) {
  const state = {
    now: 0,
    requests: [] as string[],
    signals: [] as (AbortSignal | undefined)[],
    delivered: [] as string[],
  };
  async function query(queries: Query[], signal?: AbortSignal): Promise<Result[]> {
    state.requests.push(queries.map(({ sql }) => sql).join());
    state.signals.push(signal);
    await turn();
    state.now += workMs;
    return queries.map(({ sql }) => ({ columns: [sql], rows: [], truncated: false }));
  }
  const scheduler = new Scheduler({ query }, () => state.now);
  const deliver = (result: Result) =>
    state.delivered.push('columns' in result ? result.columns.join() : 'error');
  const watch = (sql: string, cost: Cost) => scheduler.watch({ query: { sql }, cost, deliver });
  return { state, scheduler, watch };
}

async function drain() {
  for (let round = 0; round < 5; round++) await turn();
}

test('quick queries go first and together, and the same one runs once', async () => {
  const { state, watch } = setUp(1);
  watch('scan', 'scan');
  watch('slow', 'slow');
  for (const sql of ['a', 'a', 'b']) watch(sql, 'quick');
  await drain();
  assert.deepEqual(state.requests, ['a,b', 'slow', 'scan']);
  assert.deepEqual(state.delivered, ['a', 'a', 'b', 'slow', 'scan']);
});

test('refreshes take a small share of the time, and leave scans out', async () => {
  const { state, scheduler, watch } = setUp(300);
  watch('a', 'quick');
  watch('slow', 'slow');
  watch('scan', 'scan');
  await drain();
  state.requests.length = 0;
  for (state.now = 0; state.now < 600_000; state.now += 1000) {
    scheduler.refreshIfRested();
    await drain();
  }
  assert.deepEqual(new Set(state.requests), new Set(['a', 'slow']));
  const share = (300 * state.requests.length) / state.now;
  assert.ok(share > 0.02 && share < 0.027, String(share));
});

test('linked queries all run when one does', async () => {
  const { state, watch } = setUp(1);
  watch('a', 'linked');
  watch('other', 'quick');
  await drain();
  watch('b', 'linked');
  await drain();
  assert.deepEqual(state.requests, ['other,a', 'a,b']);
});

test('a new answer does not make older ones pass for new', async () => {
  const { state, scheduler, watch } = setUp(1);
  watch('a', 'quick');
  await drain();
  state.now = 5000;
  watch('b', 'quick');
  await drain();
  assert.equal(scheduler.oldestAnswerAt(), 1);
});

test('a request is aborted when its last watcher has gone', async () => {
  const { state, watch } = setUp(1);
  const [first, second] = [watch('a', 'quick'), watch('b', 'quick')];
  await Promise.resolve();
  first();
  assert.equal(state.signals[0]?.aborted, false);
  second();
  assert.equal(state.signals[0]?.aborted, true);
  await drain();
  assert.deepEqual(state.delivered, []);
});
