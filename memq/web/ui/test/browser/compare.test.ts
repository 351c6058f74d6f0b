// Two builds of two_builds.c, and two moments of one, against `memq diff` and the text report.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { cleanUp, compile, launch, ROOT, run, runningPid, scratch, sqlValues, start, Tab } from '../harness';

const browser = await launch();
after(async () => {
  await browser.close();
  cleanUp();
});

const SOURCE = `${ROOT}/tests/programs/comparing/two_builds.c`;
compile(SOURCE, 'old', '-g', '-O0');
compile(SOURCE, 'new', '-g', '-O0', '-DNEW');
run('memq', 'run', '-q', '--memq-out-file=old.memq', '--', './old');
run('memq', 'run', '-q', '--memq-out-file=shallow.memq', '--num-callers=3', '--', './old');
run('memq', 'run', '-q', '--memq-out-file=new.memq', '--', './new');
run('sh', '-c', `xz -dc ${ROOT}/tests/formats/1/default.xz > format1.memq`);

const tab = await Tab.open(browser, 'about:blank');
const { page } = tab;

async function open(...words: string[]) {
  await tab.visit((await start('web', ...words)).firstLine);
  await tab.settle();
}

async function openReport(...words: string[]) {
  run('memq', 'report', '--format=html', '--no-source', '-o', 'report.html', ...words);
  await tab.visit(pathToFileURL(join(scratch, 'report.html')).href);
  await tab.settle();
}

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
const names = async (panel: string) =>
  (await tab.panel(panel).locator('[data-column=function] .name').allTextContents()).map((name) =>
    name.replace(/^#\d+ /, ''),
  );

async function agreesWithCommands(old: string, now: string) {
  const diff = JSON.parse(run('memq', 'diff', '--json', old, now)) as Record<string, number | string>[];
  const changed = diff.filter(({ kind, bytes_change }) => kind === 'heap' && bytes_change);
  const column = (name: string) => changed.map((row) => Number(row[name]));
  await tab.go('compare?metric=live_bytes');
  const [before, change] = [await tab.figures('Sites', 'before'), await tab.figures('Sites', 'size')];
  assert.deepEqual(change.map(Math.abs), column('bytes_change').slice(0, 10).map(Math.abs));
  for (const [index, bytes] of change.entries())
    assert.ok(changed.some((row) => row.bytes_change === bytes && row.old_bytes === before[index]));
  assert.deepEqual(await tab.figures('Stacks', '[data-kind=all]'), [
    sum(column('bytes_change').map(Math.abs)),
  ]);
  const live = (target: string) =>
    Number(sqlValues(target, "SELECT sum(live_bytes) FROM sites WHERE kind = 'heap'")[0]);
  assert.deepEqual(await tab.figures('Stacks', '.flame-details [data-value]'), [
    live(old),
    live(now),
    live(now) - live(old),
  ]);
  const totals = 'SELECT peak_bytes, live_bytes, allocated_bytes, allocs, instructions FROM process';
  assert.deepEqual(await tab.figures('Totals', 'before'), sqlValues(old, totals));
  assert.deepEqual(await tab.figures('Totals', 'after'), sqlValues(now, totals));

  await tab.go('overview');
  const { sections } = JSON.parse(run('memq', 'report', '--format=json', `--baseline=${old}`, now)) as {
    sections: { name: string; rows: Record<string, unknown>[] }[];
  };
  const { rows } = sections.find(({ name }) => name === 'changed_sites')!;
  const reported = (key: string) => rows.slice(0, 6).map((row) => row[key]);
  assert.notDeepEqual(reported('allocs_change'), []);
  for (const [shown, key] of Object.entries({
    bytes_at_peak_change: 'at_peak_change_bytes',
    allocated_bytes_change: 'allocated_change_bytes',
    allocs_change: 'allocs_change',
  }))
    assert.deepEqual(await tab.figures('Sites that changed most', shown), reported(key));
  await tab.assertSound();
}

for (const [where, show] of Object.entries({ 'memq web': open, 'a report': openReport })) {
  test(`${where} compares two builds`, async () => {
    await show('--baseline=old.memq', 'new.memq');
    await agreesWithCommands('old.memq', 'new.memq');
    await tab.click('Baseline: old.memq');
    const expected = {
      Grew: ['grows', 'shared', 'shared'],
      Shrank: ['shrinks'],
      New: ['comes'],
      Gone: ['goes'],
    };
    for (const [which, sites] of Object.entries(expected)) {
      await tab.click(which, 'Sites');
      assert.deepEqual(await names('Sites'), sites);
    }
    const trend = (name: string) => page.locator(`.flame [title^="${name}:"]`).getAttribute('data-trend');
    assert.deepEqual([await trend('grows'), await trend('goes')], ['1', '-1']);
    assert.equal(await page.locator('.flame [title^=stays]').count(), 0);

    await tab.go('compare');
    await tab.click('grows', 'Stacks');
    assert.deepEqual(await names('Sites'), ['grows']);
    await tab.click(/grows/, 'Sites');
    assert.deepEqual(
      await tab.figures('Changes since the baseline', 'change'),
      [5000, 5000, 5000, 0, 0, 0, 0],
    );

    await tab.go('sql');
    await tab.panel('Reference').getByText('site_matches', { exact: true }).waitFor();
    const entry = tab
      .panel('Reference')
      .locator('details', { has: page.getByText('baseline.sites', { exact: true }) })
      .last();
    await entry.locator('a').dispatchEvent('click');
    await tab.panel('Result').getByText('goes', { exact: true }).waitFor();
    await tab.assertSound();
  });

  test(`${where} compares across depths`, async () => {
    await show('--baseline=shallow.memq', 'new.memq');
    await agreesWithCommands('shallow.memq', 'new.memq');
    await tab.go('compare?metric=allocated_bytes');
    await tab.click(/shared/, 'Sites');
    const diff = JSON.parse(run('memq', 'diff', '--json', 'shallow.memq', 'new.memq')) as Record<
      string,
      unknown
    >[];
    assert.ok(page.url().endsWith(`id=${String(diff.find((row) => row.bytes_change === 70)?.site)}`));
    await page.getByText('1 before and 2 after').waitFor();
    assert.deepEqual((await tab.figures('Changes since the baseline', 'change'))[1], 70);
  });

  test(`${where} compares with a profile of format 1`, async () => {
    await show('--baseline=format1.memq', 'new.memq');
    await agreesWithCommands('format1.memq', 'new.memq');
  });
}

test('a box of the flame graph leads to its function and its sites, by mouse', async () => {
  await tab.go('flame');
  await page.locator('.flame [title^=grows]').click();
  await tab.settle();
  assert.deepEqual(await tab.figures('Sites in this box', 'allocated_bytes'), [6000]);
  await tab.go('flame');
  await page.locator('.flame [title^=main]').click();
  await page.locator('.flame [title^=grows]').hover();
  const { x, y } = (await page.locator('.flame-details').boundingBox())!;
  await page.mouse.move(x + 20, y + 10, { steps: 8 });
  await page.locator('.flame-details a').click();
  assert.match(page.url(), /#\/function\?.*name=main/);
});

// The old build's lines are elsewhere.
function profileHelpers(name: string, ...flags: string[]) {
  const text =
    (name === 'before' ? '\n'.repeat(20) : '') +
    readFileSync(`${ROOT}/tests/programs/comparing/two_helpers.c`, 'utf8');
  mkdirSync(join(scratch, name));
  for (const file of ['a.c', 'b.c']) writeFileSync(join(scratch, name, file), text);
  compile(`${name}/b.c`, `${name}/b.o`, '-c', '-DOTHER', ...flags);
  compile(`${name}/a.c`, `${name}/app`, `${name}/b.o`, ...flags);
  run('memq', 'run', '-q', '--collect=loops', '-o', `${name}.memq`, '--', `${name}/app`);
  return `${name}.memq`;
}

const HELPERS = '.flame [title^="helper:"]';

async function assertHelpersLeadToTheirPages(route: string, bytes: number[]) {
  const found = [];
  for (const index of [0, 1]) {
    await tab.go(route);
    await page.locator(HELPERS).nth(index).dispatchEvent('click');
    await tab.settle();
    await tab.click('helper', 'Stacks');
    found.push(...(await tab.figures('Stacks that allocate through it', 'allocated_bytes')));
  }
  assert.deepEqual(found.sort(), bytes, route);
}

test('functions of one name have their own boxes, links and sites', async () => {
  const [before, now] = [profileHelpers('before', '-g', '-DOLD'), profileHelpers('now', '-g')];
  for (const show of [open, openReport]) {
    await show(`--baseline=${before}`, now);
    await tab.go('compare?metric=allocated_bytes');
    assert.deepEqual((await tab.figures('Stacks', HELPERS)).sort(), [100, 300]);
    await assertHelpersLeadToTheirPages('compare?metric=allocated_bytes', [1000, 3000]);
    await assertHelpersLeadToTheirPages('flame', [1000, 3000]);
    await tab.assertSound();
  }
  await tab.go('flame?search=b.c');
  assert.equal((await tab.figures('Stacks', '.flame-matched [data-value]'))[0], 0);
  await tab.go('sites?group=by_line&sites.search=helper');
  await tab.click('1', 'Sites');
  assert.deepEqual(await tab.figures('Sites', 'allocated_bytes'), [3000]);

  await assertHelpersLeadToTheirPages('flame?metric=instructions', [1000, 3000]);

  await open(profileHelpers('bare'));
  await assertHelpersLeadToTheirPages('flame', [1000, 3000]);
  await tab.go('functions?show=heap&heap.search=helper&metric=allocated_bytes');
  assert.deepEqual(await tab.figures('Functions', 'total'), [3000, 1000]);
  const [site] = sqlValues('bare.memq', 'SELECT id FROM sites WHERE allocated_bytes = 3000');
  await tab.go(`site?id=${String(site)}`);
  await tab.click('helper', 'Call stack');
  assert.deepEqual(await tab.figures('Stacks that allocate through it', 'allocated_bytes'), [3000]);
});

test('a site that a running program adds is matched across depths too', async () => {
  const program = await start('run', '-q', '--memq-out-file=growing.memq', '--', './new');
  await open('--baseline=shallow.memq', String(program.pid));
  await tab.go('compare?metric=live_bytes&show=new');
  assert.deepEqual(await names('Sites'), ['comes']);
  await program.tell();
  await tab.click('Refresh');
  await tab.panel('Sites').getByText('per_line').waitFor();
  await tab.assertSound();
  await program.finish();
});

test('Mark makes a moment the baseline, keeps it private, and leaves nothing', async () => {
  const marks = () => readdirSync(scratch).filter((name) => name.startsWith('memq-mark-'));
  const program = await start('run', '-q', '--memq-out-file=live.memq', '--', './new');
  const server = await start('web', runningPid());
  assert.equal(
    (await fetch(new URL('/api/mark', server.firstLine), { method: 'POST', body: '{}' })).status,
    403,
  );
  assert.deepEqual(marks(), []);
  await program.tell();
  await tab.visit(server.firstLine);
  await tab.go('compare');

  const grown = (bytes: number) =>
    tab.panel('Sites').locator(`[data-column=size] [data-value="${bytes}"]`).waitFor();
  for (const lines of [1, 2]) {
    await tab.click('Mark');
    await page.getByText('No site has a known change').waitFor();
    for (let line = 0; line < lines; line++) await program.tell();
    await tab.click('Refresh');
    await grown(64 * lines);
  }
  await page.getByText(/^Baseline: mark at /).waitFor();

  // The queries of one request see one instant: here the totals, the flame graph and the sites.
  await tab.settle();
  const [request] = await Promise.all([page.waitForRequest('**/api/query'), tab.click('Refresh')]);
  const { queries } = request.postDataJSON() as { queries: { sql: string }[] };
  const links = await page
    .locator('.sql-link')
    .evaluateAll((all) => all.map((each) => each.getAttribute('href')!));
  const shown = links.map((link) => new URLSearchParams(link.replace(/^[^?]*/, '')).get('q'));
  assert.equal(shown.filter((text) => queries.some(({ sql }) => sql === text)).length, 3);

  const [own, ...others] = marks();
  assert.deepEqual([statSync(join(scratch, own!)).mode & 0o777, others], [0o700, []]);

  await program.tell();
  await program.finish();
  await page.getByText(/The program has ended/).waitFor();
  await grown(64 * 3);
  await tab.assertSound();
  await server.stop();
  assert.deepEqual(marks(), []);
});
