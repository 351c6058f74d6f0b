// The pages tell like things apart, cut off no place, and lose nothing that was typed.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { cleanUp, launch, ROOT, run, scratch, serve, sqlValues, Tab } from '../harness';

const SOURCE = `${ROOT}/tests/programs/web/namesakes.cpp`;
const PROFILE = 'namesakes.memq';

const launching = launch();
after(async () => {
  await (await launching).close();
  cleanUp();
});

run('g++', '-g', '-O1', '-o', 'namesakes', SOURCE);
run(
  'memq',
  'run',
  '-q',
  '--log-file=log',
  '--collect=all',
  '--keep-freed=10',
  '-o',
  PROFILE,
  '--',
  './namesakes',
);
const { address } = await serve(PROFILE);
const tab = await Tab.open(await launching, address);
const { page } = tab;

const lineOf = (text: string) =>
  readFileSync(SOURCE, 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;
const at = (text: string) => `file=${encodeURIComponent(SOURCE)}&line=${lineOf(text)}`;
const sum = (figures: number[]) => figures.reduce((a, b) => a + b, 0);
const editor = page.locator('.cm-content');

test('a function has its inlined copies, and not those of an overload', async () => {
  await tab.go(`function?name=poke&${at('sink = value')}`);
  assert.deepEqual(await tab.figures('With its inlined copies', 'writes'), [50001]);
  await tab.go(`function?name=poke&${at('sink = -value')}`);
  assert.deepEqual(await tab.figures('With its inlined copies', 'writes'), [77]);
});

test('an inlined copy has the library code that was inlined into it', async () => {
  await tab.go('function?name=bump');
  assert.deepEqual(await tab.figures('With its inlined copies', 'writes'), [301]);
  assert.equal(sum(await tab.figures('Memory that it accesses', 'writes')), 301);
});

test('a place leads to its own overload', async () => {
  const [site] = sqlValues(PROFILE, "SELECT id FROM sites WHERE function = 'make' AND allocator = 'calloc'");
  await tab.go(`site?id=${String(site)}`);
  await tab.click('make', 'Call stack');
  await tab.panel('make').getByText('make(char const*)').waitFor();
  assert.deepEqual(await tab.figures('Stacks that allocate through it', 'allocated_bytes'), [100]);
  await tab.go('functions?show=heap&heap.search=make&metric=allocated_bytes');
  assert.deepEqual(await tab.figures('Functions', 'total'), [2000, 100]);
});

test('a line has the work of the library code inlined into it', async () => {
  await tab.go(`source?${at('counter++')}`);
  assert.deepEqual(await tab.figures('Memory that it accesses', 'writes'), [700]);
  assert.deepEqual(await tab.figures('Variables and fields that it accesses', 'writes'), [700, 700]);

  await tab.go(`source?${at('cold[i]++')}`);
  const [misses] = sqlValues(
    PROFILE,
    "SELECT sum(d1_read_misses) FROM access_misses WHERE file GLOB '*/atomic_base.h' AND object_kind = 'heap'",
  );
  assert.ok(Number(misses) > 900);
  const margin = `.margin [data-column=d1_misses][data-line="${lineOf('cold[i]++')}"]`;
  assert.ok(Number(await page.locator(margin).getAttribute('data-value')) >= Number(misses));
});

test('the margin keeps its headings when the page scrolls', async () => {
  await tab.go(`source?${at('freed[0]')}`);
  await page.locator('main').evaluate((main) => main.scrollTo(0, 250));
  const [top, headings] = await Promise.all(
    ['main', '.margin-labels'].map((each) => page.locator(each).boundingBox()),
  );
  assert.ok(headings!.y >= top!.y - 1, `${headings!.y} is above ${top!.y}`);
});

test('after Back, the line that is highlighted is the one that is described', async () => {
  await tab.go(`source?${at('counter++')}`);
  await tab.go(`source?${at('poke_later(1)')}`);
  await editor.focus();
  await page.goBack();
  await page.locator('.cm-activeLine', { hasText: 'counter++' }).waitFor();
});

test('leaks of one place have their callers, and the path follows the kind', async () => {
  await tab.go('leaks?kind=definite');
  const callers = await tab.panel('By site').locator('[data-column=callers]').allTextContents();
  assert.deepEqual(
    callers.slice(0, 2).sort(),
    [0, 1].map((more) => `main:${lineOf('make(1000)') + more}`),
  );
  await tab.click('Show', 'By site');
  await tab.click('Reachable', 'By site');
  const [largest] = sqlValues(PROFILE, "SELECT max(size) FROM leaks WHERE kind = 'reachable'");
  assert.equal((await tab.figures('What holds it', '[data-value]'))[0], largest);
});

test('the blocks that keep the most alive follow the kind', async () => {
  for (const kind of ['definite', 'reachable']) {
    await tab.go(`leaks?kind=${kind}`);
    const kinds = await tab
      .panel('Blocks that keep the most alive')
      .locator('td[data-column=kind]')
      .allTextContents();
    assert.deepEqual([...new Set(kinds)], [kind]);
  }
});

test('the lifetimes count every block', async () => {
  await tab.go('lifetimes');
  const cells = await tab.figures('Lifetime against size', '.heat [data-value]');
  assert.deepEqual([sum(cells)], sqlValues(PROFILE, 'SELECT allocs FROM process'));
});

test('a chart’s legend keeps the file and line apart from the name', async () => {
  await tab.go('timeline');
  assert.match((await page.locator('.legend .source-link').allTextContents()).join(), /namesakes\.cpp:\d+/);
});

test('errors are found by their kind in words, and by file', async () => {
  for (const term of ['use after free', `namesakes.cpp:${lineOf('freed[0]')}`]) {
    await tab.go(`errors?errors.search=${encodeURIComponent(term)}`);
    assert.deepEqual(await tab.figures('Memory errors', 'count'), [1], term);
  }
});

test('a type leads to its sites, and a site has its misses', async () => {
  await tab.go('types?name=struct record');
  await tab.click(/main/, 'Its sites');
  assert.deepEqual((await tab.figures('Who accesses its objects', 'writes')).filter(Boolean).length, 1);
  const [site, misses] = sqlValues(
    PROFILE,
    'SELECT site_id, sum(d1_write_misses) FROM access_misses WHERE site_id GROUP BY 1 HAVING count(*) <= 10 ORDER BY 2 DESC LIMIT 1',
  );
  await tab.go(`site?id=${String(site)}`);
  assert.equal(sum(await tab.figures('Cache misses on its objects', 'd1_write_misses')), misses);
});

test('the console keeps a draft', async () => {
  await tab.go('sql?q=SELECT 1');
  await editor.fill('SELECT 2 -- a draft');
  await tab.go('threads');
  await page.goBack();
  await editor.getByText('a draft').waitFor();
  await tab.click('Run');
  await page.goBack();
  await page.locator('.cm-content', { hasText: /^SELECT 1$/ }).waitFor();
});

// What is hidden, or beyond the edge of anything around it that hides or scrolls what is too wide.
function findClipped(selector: string) {
  return [...document.querySelectorAll<HTMLElement>(selector)]
    .filter((element) => {
      const { right, width } = element.getBoundingClientRect();
      let isClipped =
        width < 4 || (element.matches('.source-link') && element.scrollWidth > element.clientWidth + 1);
      for (let outer = element.parentElement; outer; outer = outer.parentElement)
        isClipped ||=
          getComputedStyle(outer).overflowX !== 'visible' && right > outer.getBoundingClientRect().right + 1;
      return isClipped;
    })
    .map((element) => `${element.closest('.panel')?.ariaLabel}: ${element.textContent}`);
}

test('no file and line, link or column is cut off', async () => {
  const [site] = sqlValues(
    PROFILE,
    'SELECT id FROM sites ORDER BY length(function) DESC, allocs DESC LIMIT 1',
  );
  const routes = await page
    .locator('nav a')
    .evaluateAll((links) => links.map((link) => link.getAttribute('href')!.slice(2)));
  routes.push(
    `site?id=${String(site)}`,
    'function?name=main',
    'error?id=1',
    'loop?id=1',
    'loops?least=0.1',
    'sites?show=use',
    `source?${at('emplace_back')}`,
  );
  const clipped = [];
  for (const route of routes) {
    await tab.go(route);
    for (const width of [1024, 1280]) {
      await page.setViewportSize({ width, height: 700 });
      await tab.settle();
      const found = await page.evaluate(findClipped, '.source-link, .place > a, .grid th, .matrix th');
      if (found.length) clipped.push(`${route} at ${width}: ${found.slice(0, 3).join('; ')}`);
    }
    await tab.assertSound();
  }
  assert.deepEqual(clipped, []);
});

test('an endless download can be cancelled, on the server and in a report', async () => {
  // Its first rows come at once, and then no more.
  const endless =
    'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i < 5000';
  run('memq', 'report', '--format=html', '--no-source', '-o', 'report.html', PROFILE);
  for (const target of [address, pathToFileURL(join(scratch, 'report.html')).href]) {
    await tab.visit(target);
    await tab.go(`sql?q=${encodeURIComponent(endless)}`);
    await page.getByText('Download CSV').click();
    await page.getByRole('progressbar').waitFor();
    await page.getByText('Cancel').click();
    await page.getByText('Download CSV').waitFor();
    await tab.go('threads');
    await tab.assertSound();
  }
});
