// What the mouse and the keyboard do, on the saved profile of tests/programs/web/showcase.c.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { Locator } from 'playwright-core';
import { run, sqlValues } from '../harness';
import type { Tab } from '../harness';

const params = (tab: Tab) => new URLSearchParams(new URL(tab.page.url()).hash.replace(/^[^?]*/, ''));

const background = (tab: Tab) => tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);

async function press(tab: Tab, ...keys: string[]) {
  for (const key of keys) await tab.page.keyboard.press(key);
  await tab.settle();
}

async function boxOf(locator: Locator) {
  const box = await locator.boundingBox();
  assert(box);
  return box;
}

export const CONTROLS: Record<string, (tab: Tab, profile: string) => Promise<void>> = {
  async 'a table sorts, pages and searches, and a reload keeps that and the theme'(tab, profile) {
    await tab.go('functions');
    await tab.click('Calls', 'Functions');
    await tab.click('Next', 'Functions');
    await press(tab, 't');
    const dark = await background(tab);
    await tab.page.reload();
    await tab.settle();
    assert.equal(await background(tab), dark);
    assert.deepEqual(
      await tab.figures('Functions', 'calls'),
      sqlValues(profile, 'SELECT calls FROM functions ORDER BY 1 DESC LIMIT 25, 25'),
    );
    await press(tab, '/');
    await tab.page.keyboard.insertText('LINK_no');
    await tab.page.waitForURL(/search=/);
    await tab.settle();
    assert.deepEqual(await tab.figures('Functions', 'calls'), [1]);
  },

  async 'an address cannot put SQL into a view'(tab) {
    await tab.go(
      `sites?sites.sort=${encodeURIComponent('allocs";x')}&kind=x&sites.page=-1&sites.search=%27%25`,
    );
    await tab.panel('Sites').getByText("Nothing matches “'%”.").waitFor();
    await tab.go('site?id=1e99');
    await tab.page.getByText('There is no such site.').waitFor();
  },

  async 'an address that names nothing gets no figures of something else'(tab, profile) {
    await tab.go('threads?id=99');
    await tab.panel('Thread #99').getByText('There is no such thread.').waitFor();
    await tab.go('types?name=int');
    await tab.panel('int').getByText('No fields are known').waitFor();
    await tab.go('timeline?at=99999999999');
    assert.deepEqual(
      await tab.figures('The moment', 'at'),
      sqlValues(profile, 'SELECT max(at) FROM timeline'),
    );
  },

  async 'loops claim no more than was seen'(tab, profile) {
    for (const [exact, shown] of [/^≈ \d/, /^\d/].entries()) {
      const [root] = sqlValues(profile, `SELECT id FROM contexts WHERE working_set_exact = ${exact}`);
      await tab.go(`loops?root=${String(root)}`);
      assert.match(await tab.page.locator('[data-column=working_set_bytes]').first().innerText(), shown);
    }
    const [once] = sqlValues(profile, 'SELECT id FROM loops WHERE max_trips = 1 AND NOT carried');
    await tab.go(`loop?id=${String(once)}`);
    assert.equal(await tab.page.locator('[data-column=verdict] dd').textContent(), 'not repeated');
  },

  async 'the flame graph zooms, turns over and searches'(tab, profile) {
    const names = () =>
      tab.page
        .locator('.flame button')
        .evaluateAll((all) => all.map((box) => box.getAttribute('title')?.split(':')[0]));
    await tab.go('flame?metric=allocs&own=1&search=chu');
    assert.deepEqual((await tab.figures('Stacks', '.flame-matched [data-value]'))[0], 2005);
    const [main, pruned] = [
      await tab.figures('Stacks', '.flame [title^=main]'),
      await tab.figures('Stacks', '[data-kind=pruned]'),
    ];
    assert.deepEqual(main, sqlValues(profile, "SELECT allocs FROM heap_by_function WHERE function = 'main'"));
    assert.deepEqual(pruned, [1, 3]); // The thread of lose, and in main grow and in_thread.
    await tab.page.locator('.flame button').first().focus();
    await press(tab, 'ArrowDown', 'ArrowDown', 'Enter');
    assert.deepEqual(await names(), ['churn']);
    await tab.click('Bottom up');
    await tab.page.locator('.flame [title^=link_nodes]').click();
    await tab.settle();
    assert.deepEqual(await names(), ['link_nodes', 'main']);
    await tab.go('flame?metric=instructions');
    assert.deepEqual(
      await tab.figures('Stacks', '[data-kind=all]'),
      sqlValues(profile, 'SELECT instructions FROM process'),
    );
    assert.deepEqual(
      await tab.figures('Stacks', '.flame [title^=churn]'),
      sqlValues(
        profile,
        "SELECT total_instructions FROM contexts WHERE function = 'churn' AND kind = 'function'",
      ),
    );
    await tab.go('flame?metric=written_bytes_by_call');
    assert.deepEqual(
      await tab.figures('Stacks', '[data-kind=all]'),
      sqlValues(profile, 'SELECT written_bytes FROM process'),
    );
  },

  async 'the timeline picks a moment and zooms'(tab, profile) {
    await tab.go('timeline');
    const { x, y, width } = await boxOf(tab.page.locator('.u-over'));
    const { mouse } = tab.page;
    await mouse.click(x + 0.9 * width, y + 50);
    await tab.settle();
    const at = params(tab).get('at');
    const live = `SELECT size FROM objects WHERE kind = 'heap' AND allocated_at <= ${at} AND (freed_at IS NULL OR freed_at > ${at})`;
    assert.deepEqual(
      await tab.figures('Objects then', 'size'),
      sqlValues(profile, `${live} ORDER BY 1 DESC LIMIT 10`),
    );
    await mouse.move(x + width / 4, y + 50);
    await mouse.down();
    await mouse.move(x + width / 2, y + 50, { steps: 2 });
    await mouse.up();
    await tab.page.waitForURL(/from=/);
    assert.equal(Math.round(Number(params(tab).get('to')) / Number(params(tab).get('from'))), 2);
    assert.equal(params(tab).get('at'), at);
  },

  async 'the byte map zooms to a row'(tab, profile) {
    await tab.go(`object?id=${String(sqlValues(profile, 'SELECT id FROM objects WHERE size = 100000')[0])}`);
    await tab.page.locator('.byte-map svg').click({ position: { x: 5, y: 27 } });
    await tab.settle();
    assert.deepEqual(await tab.figures('Byte map', '.legend [data-value]'), [10000 - 8192, 12288 - 10000]);
    await tab.go(`object?id=${params(tab).get('id')}&from=999999`);
    assert.deepEqual(await tab.figures('Byte map', '.legend [data-value]'), [10000, 70000, 20000]);
  },

  async 'the SQL link opens the same query with its parameters'(tab) {
    await tab.go('sites?sites.search=link_nodes');
    await tab.click('SQL', 'Sites');
    assert.equal(await tab.page.getByLabel(':search').inputValue(), 'link_nodes');
    assert.match((await tab.panel('Result').textContent()) ?? '', /link_nodes.*1200.*1 row/);
  },

  async 'the console completes, runs, explains an error and downloads'(tab, profile) {
    await tab.go('sql');
    await tab.page.locator('.cm-content').focus();
    await tab.page.keyboard.insertText('SELECT 9007199254740993 AS big, NULL AS nil, * FROM realloc_s');
    await press(tab, 'Control+Space');
    await tab.page.getByRole('option', { name: 'realloc_sizes' }).click();
    await press(tab, 'Control+Enter');
    await tab.panel('Result').getByText('4 rows').waitFor();
    assert.deepEqual((await tab.panel('Result').locator('td').allTextContents()).slice(0, 2), [
      '9007199254740993',
      'NULL',
    ]);
    const [download] = await Promise.all([tab.page.waitForEvent('download'), tab.click('Download CSV')]);
    assert.equal(
      readFileSync(await download.path(), 'utf8'),
      run('memq', 'sql', '--csv', profile, params(tab).get('q') ?? ''),
    );
    const odd = "SELECT column1 AS \"=a\" FROM (VALUES (NULL), (' @b'), ('-1.5%'), ('-1+1'), ('c;d'), (-2))";
    await tab.go(`sql?q=${encodeURIComponent(odd)}`);
    await tab.panel('Result').getByText('6 rows').waitFor();
    const [second] = await Promise.all([tab.page.waitForEvent('download'), tab.click('Download CSV')]);
    assert.equal(readFileSync(await second.path(), 'utf8'), run('memq', 'sql', '--csv', profile, odd));
    await tab.page.goBack();
    await tab.go('sql?q=SELECT+nonsense');
    await tab.page
      .getByRole('alert')
      .getByText(/no such column: nonsense/)
      .waitFor();
    await tab.page.goBack();
    await tab.panel('Result').getByText('4 rows').waitFor();
  },

  async 'keys change the view and the theme, and list themselves'(tab) {
    await tab.go('overview');
    await press(tab, 'g', 'l');
    assert.equal(await tab.page.locator('h1').textContent(), 'Leaks');
    await tab.page.goBack();
    await tab.panel('Summary').waitFor();
    await tab.page.goForward();
    await tab.panel('Live blocks').waitFor();
    const before = await background(tab);
    await press(tab, 't');
    assert.notEqual(await background(tab), before);
    await press(tab, '?');
    await tab.page.getByRole('dialog').getByText('Flame graph', { exact: true }).waitFor();
    await press(tab, 'Escape');
  },
};
