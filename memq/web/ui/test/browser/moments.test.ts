// The page tells of one moment at a time, and says which. The tests go in order, on moments.c.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import {
  cleanUp,
  compile,
  launch,
  ROOT,
  run,
  runningPid,
  scratch,
  serve,
  sqlValues,
  start,
  Tab,
} from '../harness';

const MIB = 1 << 20;
const NO_SCAN = 'Unknown, since there was no scan.';

const launching = launch();
after(async () => {
  await (await launching).close();
  cleanUp();
});

const launchProgram = (profile: string) =>
  start('run', '-q', '--log-file=log', `--memq-out-file=${profile}`, '--', './moments');

compile(`${ROOT}/tests/programs/web/moments.c`, 'moments', '-g');
await (await launchProgram('ended.memq')).finish();
const tab = await Tab.open(await launching, `${(await serve('ended.memq')).address}#/timeline`);
const { page } = tab;

const sum = (figures: number[]) => figures.reduce((a, b) => a + b, 0);
const firstRow = (title: string) => tab.panel(title).locator('tbody tr').first().innerText();

// What the panels say, all read from one frame.
async function readPanels() {
  const selectors = [
    ['The moment', '[data-column=at]'],
    ['The moment', '[data-column=live_bytes]'],
    ['The moment', '[data-column=live_objects]'],
    ['Over the run', '.legend li:nth-child(n+3)'],
    ['Sites then', '[data-column=live_bytes]'],
    ['Objects then', '[data-column=size]'],
  ].map(([title, part]) => `.panel[aria-label="${title}"] ${part} [data-value]`);
  const [[at] = [], [bytes] = [], [blocks] = [], bands = [], sites = [], objects = []] = await page.evaluate(
    (all) =>
      all.map((each) =>
        [...document.querySelectorAll<HTMLElement>(each)].map(({ dataset }) => Number(dataset.value) || 0),
      ),
    selectors,
  );
  return { at, bytes, blocks, bands, sites, objects };
}

async function assertPanelsAgree({ hasAllObjects = true } = {}) {
  const { at, bytes, blocks, bands, sites, objects } = await readPanels();
  assert.deepEqual([sum(bands), sum(sites)], [bytes, bytes], `the sites at ${at}`);
  if (hasAllObjects)
    assert.deepEqual([sum(objects), objects.length], [bytes, blocks], `the objects at ${at}`);
  return at;
}

async function assertShowsThePeak(profile: string) {
  await tab.settle();
  const { at, bytes } = await readPanels();
  assert.deepEqual([at, bytes], sqlValues(profile, 'SELECT peak_at, peak_bytes FROM process'));
}

async function assertEveryMomentAgrees() {
  const slider = page.getByRole('slider');
  const count = Number(await slider.getAttribute('max')) + 1;
  const seen = new Set();
  for (let index = 0; index < count; index++) {
    await slider.fill(String(index));
    await tab.settle();
    seen.add(await assertPanelsAgree());
  }
  assert.equal(seen.size, count);
  await tab.assertSound();
  return count;
}

test('an ended run opens on its peak', async () => {
  await assertShowsThePeak('ended.memq');
  assert.match(await firstRow('Sites then'), /decode/);
  assert.match(await firstRow('Objects then'), /decode/);
});

test('the legend has 0 for a site that is known to hold nothing', async () => {
  const parse = page.locator('.legend li', { hasText: 'parse' });
  assert.equal(await parse.locator('[data-value]').getAttribute('data-value'), '0');
});

test('a click on a brief spike, or beside it, names its site', async () => {
  const box = await page.locator('.u-over').boundingBox();
  assert.ok(box);
  for (const [name, size, miss] of [
    ['parse', 30, 0],
    ['decode', 50, -3],
    ['parse', 30, 3],
  ] as const) {
    const [share] = sqlValues(
      'ended.memq',
      `SELECT 1.0 * allocated_at / instructions FROM objects, process WHERE function = '${name}'`,
    );
    await page.mouse.click(box.x + Number(share) * box.width + miss, box.y + 0.6 * box.height);
    await tab.settle();
    assert.match(await firstRow('Sites then'), new RegExp(name));
    assert.equal((await readPanels()).sites[0], size * MIB);
  }
  await page.mouse.move(0, 0); // The legend follows the pointer.
  await tab.click('Go to the peak');
  await assertShowsThePeak('ended.memq');
});

test('the panels agree at every moment of a profile', async () => {
  assert.deepEqual(
    [await assertEveryMomentAgrees()],
    sqlValues('ended.memq', 'SELECT (SELECT count(*) FROM timeline) + (SELECT count(*) FROM timeline_peaks)'),
  );
});

test('an HTML report and a profile of format 1 open on their peaks too', async () => {
  run('memq', 'report', '--format=html', '-o', 'report.html', 'ended.memq');
  await tab.visit(`${pathToFileURL(join(scratch, 'report.html')).href}#/timeline`);
  await assertShowsThePeak('ended.memq');
  await assertPanelsAgree();

  run('sh', '-c', 'xz -dc "$0" > old.memq', `${ROOT}/tests/formats/1/default.xz`);
  await tab.visit(`${(await serve('old.memq')).address}#/timeline`);
  await assertShowsThePeak('old.memq');
  assert.deepEqual(
    (await readPanels()).sites,
    sqlValues(
      'old.memq',
      "SELECT bytes_at_peak FROM sites WHERE kind = 'heap' AND bytes_at_peak ORDER BY 1 DESC LIMIT 10",
    ),
  );
  await tab.assertSound();
});

const program = await launchProgram('live.memq');
const pid = runningPid();
const { address } = await serve(pid);

async function switchTo(state: 'paused' | 'running') {
  await tab.click(state === 'paused' ? 'Pause' : 'Resume');
  await page.locator(`[data-state=${state}]`).waitFor();
  await tab.settle();
}

test('the panels see one instant of a busy program', async () => {
  await program.tell('busy');
  await tab.visit(`${address}#/timeline?at=999999999999999`); // The last moment, which is always a new one.
  await tab.settle();
  for (const action of ['Refresh', 'Size', 'Refresh', 'Size']) {
    const before = await assertPanelsAgree();
    await tab.click(action);
    while ((await assertPanelsAgree()) === before) await tab.click('Refresh');
  }
  await program.tell();
});

test('a scan is dropped when the program goes on, and one of a running program has its age', async () => {
  for (const [view, title] of [
    ['leaks', 'Live blocks'],
    ['overview', 'Findings: footprint'],
  ] as const) {
    await tab.go(view);
    await switchTo('paused');
    assert.notDeepEqual(await tab.figures(title, 'bytes'), []);
    await switchTo('running');
    assert.deepEqual(await tab.figures(title, 'bytes'), []);
    await tab.click('Scan now');
    await tab
      .panel(title)
      .getByText(/^As of \d+ s ago$/)
      .waitFor();
  }
});

// With the page's clock stopped, no refresh comes of having rested.
test('the page follows each change of state, and a program from one pause to the next', async () => {
  await page.evaluate('{ const now = performance.now(); performance.now = () => now; }');
  const shows = (column: string, text: string) =>
    tab.panel('Summary').locator(`[data-column=${column}] dd`).getByText(text, { exact: true }).waitFor();
  await program.tell('pause');
  await shows('state', 'paused');
  const [allocs] = await tab.figures('Summary', 'allocs');
  await tab.click('Resume');
  await tab
    .panel('Summary')
    .locator(`[data-column=allocs] [data-value="${Number(allocs) + 1}"]`)
    .waitFor();
  await shows('state', 'paused');
  await switchTo('running');
  await shows('state', 'running');
});

async function assertLeaksAreUnknown() {
  for (const kind of ['definite', 'indirect', 'possible', 'suppressed', 'reachable']) {
    await tab.go(`leaks?kind=${kind}`);
    await tab.panel('By site').getByText(NO_SCAN).waitFor();
    assert.doesNotMatch(await page.locator('main').innerText(), /\bNone\b/);
  }
  await tab.go('overview');
  await tab.panel('Findings: footprint').getByText('Leaks are unknown').waitFor();
  await tab.assertSound();
}

test('a program that calls exec has not ended', async () => {
  await program.tell('exec');
  await page.getByText(/replaced itself with another by exec.*live\.memq/).waitFor();
  assert.equal(await page.getByText(/has ended/).count(), 0);
  await assertLeaksAreUnknown();
  await program.finish();
});

test('a killed program is not said to have no leaks', async () => {
  await launchProgram('killed.memq');
  const killed = runningPid();
  await tab.visit((await serve(killed)).address);
  await tab.settle();
  process.kill(Number(killed), 'SIGKILL');
  await page.getByText(/The program was killed.*killed\.memq/).waitFor();
  await assertLeaksAreUnknown();
});
