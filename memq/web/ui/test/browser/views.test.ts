// One run of tests/programs/web/showcase.c is seen live, saved and as an HTML report. The tests go in order.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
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
import { CONTROLS } from './controls';
import { HOSTILE, tour } from './tour';

const SOURCE = join(scratch, `a<img src=x onerror=alert(1)> '&#?% showcase.c`);
const PROFILE = 'all.memq';

const launching = launch();
after(async () => {
  await (await launching).close();
  cleanUp();
});

copyFileSync(`${ROOT}/tests/programs/web/showcase.c`, SOURCE);
compile(SOURCE, 'showcase', '-g');
const program = await start(
  'run',
  '-q',
  '--log-file=log',
  '--collect=all',
  `--memq-out-file=${PROFILE}`,
  '--',
  './showcase',
  HOSTILE,
);
const pid = runningPid();
const server = await serve(pid);
const tab = await Tab.open(await launching, server.address);
const { page } = tab;

test('a running program is refreshed in place, and scanned only when asked', async () => {
  const scans: string[] = [];
  page.on(
    'request',
    (request) => /FROM (leaks|findings)/.test(request.postData() ?? '') && scans.push(request.url()),
  );
  async function grow(ask: boolean) {
    await program.tell();
    if (ask) await tab.click('Refresh');
    const [live] = sqlValues(pid, 'SELECT live_bytes FROM process');

    await tab
      .panel('Summary')
      .locator(`[data-column=live_bytes] [data-value="${String(live)}"]`)
      .waitFor();
  }
  await tab.settle();

  const link = tab.panel('Hottest functions').getByText('SQL');
  await link.focus();
  const scrolled = await page.locator('main').evaluate((main) => (main.scrollTop = 40));
  await grow(false);
  assert.equal(await page.locator('main').evaluate((main) => main.scrollTop), scrolled);
  assert.ok(await link.evaluate((element) => element === document.activeElement));
  assert.equal(scans.length, 0);
  await tab.click('Scan now');
  await grow(true);
  assert.equal(scans.length, 1);
  assert.notDeepEqual(await tab.figures('Findings: footprint', 'bytes'), []);
});

test('a paused program', async (context) => {
  await tab.click('Pause');
  await page.locator('[data-state=paused]').waitFor();
  assert.deepEqual(sqlValues(pid, 'SELECT state FROM process'), ['paused']);
  await tour(context, tab, pid);
});

test('the page saves, resumes, and moves on to the profile', async () => {
  await tab.go('overview');
  await tab.click('Save');
  const saved = (await page.getByText(/^Saved /).textContent())?.slice('Saved '.length) ?? '';
  assert.deepEqual(sqlValues(saved, 'SELECT allocs FROM process'), await tab.figures('Summary', 'allocs'));
  await tab.click('Resume');
  await page.locator('[data-state=running]').waitFor();
  await program.finish();
  await page.getByText(/The program has ended.*all\.memq/).waitFor();
  await tab.panel('Summary').getByText('exited with 0').waitFor();
  assert.equal(await page.getByRole('button', { name: 'Pause' }).count(), 0);
});

test('a profile', (context) => tour(context, tab, PROFILE));

for (const [name, check] of Object.entries(CONTROLS)) {
  test(name, async () => {
    await check(tab, PROFILE);
    await tab.assertSound();
  });
}

// A real one takes 150,000 blocks, so the page is only told that it is.
test('a trimmed report says that a path may be cut short', async () => {
  await page.route('**/api/query', (route) =>
    route.continue({
      postData: route
        .request()
        .postData()
        ?.replace('FROM notices', "$& UNION SELECT 'leaks_capped', 'Trimmed.'"),
    }),
  );
  const [last] = sqlValues(PROFILE, "SELECT min(object_id) FROM leaks WHERE function = 'link_nodes'");
  await tab.visit(`${server.address}#/leaks?object=${String(last)}`);
  await tab.panel('What holds it').getByText('a chain of at least 50').waitFor();
  await tab.panel('What holds it').getByText('Trimmed.').waitFor();
  await page.unrouteAll({ behavior: 'wait' });
});

test('the figures outlast the server', async () => {
  await tab.go('sites');
  const before = await tab.figures('Sites', 'allocs');
  await server.stop();
  await page.getByRole('alert').getByText('memq web does not answer').waitFor();
  assert.deepEqual(await tab.figures('Sites', 'allocs'), before);
});

test('the HTML report', async (context) => {
  run('memq', 'report', '--format=html', '-o', 'report.html', PROFILE);
  await tab.visit(pathToFileURL(join(scratch, 'report.html')).href);
  await tour(context, tab, PROFILE);
});

test('a killed run, and a merged profile with no analysis or debug info, say what they lack', async () => {
  const name = '<img src=x onerror=alert(1)>';
  run('objcopy', '--strip-debug', '--redefine-sym', `churn=${name}`, 'showcase', 'bare');
  await start('run', '-q', '--memq-out-file=bare.memq', '--', './bare', 'x');
  const killed = runningPid();
  await tab.visit(`${(await serve(killed)).address}#/leaks`);
  await tab.settle();
  process.kill(Number(killed), 'SIGKILL');
  await tab.panel('What holds it').getByText('Unknown, since there was no scan').waitFor();
  await tab.panel('Blocks that keep the most alive').getByText('Unknown, since there was no scan.').waitFor();
  await tab.assertSound();

  run('memq', 'merge', '-o', 'merged.memq', 'bare.memq', PROFILE);
  await tab.visit((await serve('merged.memq')).address);
  await tab.settle();
  assert.equal(await tab.panel('Summary').locator('[data-column=peak_bytes] dd').textContent(), '–');
  assert.match((await page.getByLabel('Notices').textContent()) ?? '', /No debug info/);
  assert.deepEqual(
    await tab.figures('Processes', 'peak_bytes'),
    sqlValues('merged.memq', 'SELECT peak_bytes FROM processes ORDER BY 1 DESC'),
  );
  const texts = new Map<string, string | null>();
  for (const title of await page.locator('nav a').allTextContents()) {
    await tab.click(title);
    await tab.assertSound();
    texts.set(title, await page.locator('main').textContent());
  }
  const needs = {
    Globals: 'variables',
    'Struct layout': 'variables',
    'Data flow': 'flow',
    Sharing: 'flow',
    Loops: 'loops',
    Cache: 'cache',
    Errors: 'errors',
  };
  for (const [title, analysis] of Object.entries(needs))
    assert.ok(texts.get(title)?.includes(`--collect=${analysis}`), title);
  assert.ok(texts.get('Sites')?.includes(name));
  await tab.go('flame?metric=instructions');
  assert.deepEqual(
    await tab.figures('Stacks', '[data-kind=all]'),
    sqlValues('merged.memq', 'SELECT instructions FROM process'),
  );
  await tab.go(`function?name=${encodeURIComponent(name)}`);
  assert.deepEqual(await tab.figures(name, 'calls'), [1]);
  await tab.assertSound();
});
