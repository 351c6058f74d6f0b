// Clicks through every view of tests/programs/web/showcase.c, and compares its figures with `memq sql`.
import assert from 'node:assert/strict';
import type { TestContext } from 'node:test';
import { sqlValues } from '../harness';
import type { Tab } from '../harness';

export const HOSTILE = `</script><img src=x onerror=alert(1)>"'&amp;%;--#?`;

const HEAP = "FROM sites WHERE kind = 'heap'";

interface Stop {
  tab: Tab;
  // The figures on the page are the result of the query, which must have some.
  same: (panel: string, column: string, sql: string) => Promise<void>;
  shows: (panel: string, text: string) => Promise<void>;
}

// By the entry of the menu that each begins at.
const STOPS: Record<string, (stop: Stop) => Promise<void>> = {
  async Overview({ tab, same }) {
    await same('Summary', 'peak_bytes', 'SELECT peak_bytes FROM process');
    await same(
      'Findings: footprint',
      'peak_fall_bytes',
      "SELECT peak_fall_bytes FROM findings WHERE goal = 'footprint' ORDER BY 1 DESC LIMIT 4",
    );
    await same(
      'Hottest functions',
      'instructions',
      'SELECT instructions FROM functions ORDER BY 1 DESC LIMIT 6',
    );
    assert.ok((await tab.page.locator('.command').textContent())?.includes(HOSTILE));
  },
  async Timeline({ tab, same, shows }) {
    await same('Sites then', 'live_bytes', `SELECT bytes_at_peak ${HEAP} AND bytes_at_peak ORDER BY 1 DESC`);
    const [, ...bands] = await tab.figures('Over the run', '.legend [data-value]');
    assert.deepEqual([bands.reduce((a, b) => a + b)], await tab.figures('The moment', 'live_bytes'));
    await shows('Phases', HOSTILE);
  },
  async 'Flame graph'({ same }) {
    await same('Stacks', '[data-kind=all]', `SELECT sum(allocated_bytes) ${HEAP}`);
    await same(
      'Stacks',
      '.flame [title^=churn]',
      "SELECT allocated_bytes FROM heap_by_function WHERE function = 'churn'",
    );
  },
  async Compare({ tab }) {
    await tab.page.getByText('There is no baseline').waitFor();
  },
  async Threads({ same, shows }) {
    await same(
      'Threads',
      'peak_stack_bytes',
      'SELECT peak_stack_bytes FROM threads ORDER BY instructions DESC',
    );
    await shows('Allocators of thread #1', 'realloc');
  },
  async Sites({ tab, same, shows }) {
    await same('Sites', 'allocs', `SELECT allocs ${HEAP} ORDER BY bytes_at_peak DESC, id`);
    await tab.click(/# *\d+ main/, 'Sites');
    await shows('Call stack', 'malloc');
    assert.deepEqual(await tab.figures('Who accesses its objects', 'reads'), [10000, 0]);
    assert.deepEqual(await tab.figures('Who accesses its objects', 'writes'), [0, 30000]);
  },
  async Objects({ tab, same, shows }) {
    await same('Objects', 'size', "SELECT size FROM objects WHERE kind = 'heap' ORDER BY 1 DESC LIMIT 25");
    await shows('Objects', HOSTILE);
    await tab.click(/^#\d+$/, 'Objects');
    assert.deepEqual(await tab.figures('Byte map', '.legend [data-value]'), [10000, 70000, 20000]);
    await shows('What holds it', 'buffer');
  },
  async Leaks({ tab, same, shows }) {
    await same('Live blocks', 'bytes', 'SELECT sum(size) FROM leaks GROUP BY kind ORDER BY kind');
    await tab
      .panel('By site')
      .locator('tr', { hasText: 'link_nodes' })
      .getByText('Show', { exact: true })
      .dispatchEvent('click');
    await tab.settle();
    await shows('What holds it', 'list');
  },
  async Resident({ tab }) {
    await tab.page.getByText('needs a run with --native').waitFor();
  },
  async Sizes({ tab, same }) {
    await tab.click(/32 B$/, 'Allocations by size');
    const allocs = "SELECT count(*) FROM objects WHERE kind = 'heap' AND size BETWEEN 32 AND 63";
    await same('Allocations by size', '[aria-current=true] [data-value]', allocs);
    await same('Their sites', 'allocs', `${allocs} GROUP BY site_id ORDER BY 1 DESC`);
  },
  async Lifetimes({ tab, same }) {
    const cells = await tab.figures('Lifetime against size', '.heat [data-value]');
    await same('Sites whose blocks were freed', 'frees', `SELECT frees ${HEAP} AND frees ORDER BY 1 DESC`);
    await tab.click(/^[12],\d\d\d$/, 'Lifetime against size');
    assert.equal(
      (await tab.figures('Sites in that cell', 'objects')).reduce((a, b) => a + b),
      Math.max(...cells),
    );
  },
  async Reallocs({ tab }) {
    assert.deepEqual(await tab.figures('Sites that realloc', 'realloc_copied_bytes'), [16 + 32 + 64 + 128]);
    assert.deepEqual(await tab.figures('Reallocs, from size to size', 'new_size'), [32, 64, 128, 256]);
  },
  async Globals({ tab, same }) {
    await tab.go('globals?variables.search=struct+node');
    await tab.click('list', 'Variables');
    const writes = "SELECT writes FROM variable_accesses WHERE variable = 'list' ORDER BY reads DESC";
    await same('Who accesses it', 'writes', writes);
  },
  async Functions({ tab, same, shows }) {
    await same('Functions', 'calls', 'SELECT calls FROM functions ORDER BY instructions DESC, id LIMIT 25');
    await tab.click('Heap', 'Functions');
    await same('Functions', 'total', 'SELECT allocated_bytes FROM heap_by_function ORDER BY 1 DESC LIMIT 25');
    await tab.click('churn', 'Functions');
    await shows('Callers', 'main');
    await same(
      'Callees',
      'calls',
      "SELECT calls FROM call_edges WHERE caller = 'churn' ORDER BY total_instructions DESC",
    );
  },
  async Source({ tab, same, shows }) {
    await tab.click(/showcase/, 'Files');
    const title = (await tab.page.locator('.panel').first().getAttribute('aria-label')) ?? '';
    assert.match(title, /^a<img.*showcase\.c$/);
    await shows(title, '</script><img src=x onerror=alert(1)>');
    const line = "FROM lines WHERE file GLOB '*showcase.c' AND line = 32";
    await same(title, '[data-column=instructions][data-line="32"]', `SELECT sum(instructions) ${line}`);
    await tab.panel(title).locator('[data-column=allocated_bytes][data-line="30"]').click();
    await tab.settle();
    assert.deepEqual(await tab.figures('Stacks that allocate through it', 'allocs'), [50]);
  },
  async 'Struct layout'({ tab }) {
    await tab.go('types?name=struct+node');
    assert.deepEqual(await tab.panel('struct node').locator('.cache-line a').allTextContents(), [
      'next',
      'mark',
      '',
      'weight',
    ]);
    assert.deepEqual(await tab.figures('Fields', 'writes'), [50, 50, 0, 0]);
  },
  async 'Data flow'({ tab, same }) {
    await tab.click(/^scan/, 'Producers and consumers');
    assert.deepEqual(await tab.figures('Producers and consumers', '.edge'), [10000]);
    const flows =
      "FROM flows WHERE 'scan' IN (producer, consumer) AND producer <> consumer AND object_kind <> 'stack'";
    await same('Through which memory', 'bytes', `SELECT bytes ${flows} ORDER BY fresh_bytes DESC`);
  },
  async Sharing({ same }) {
    const order = 'ORDER BY producer_thread_id, consumer_thread_id';
    await same(
      'Thread matrix',
      '.heat [data-value]',
      `SELECT bytes FROM thread_flows WHERE producer_thread_id <> consumer_thread_id ${order}`,
    );
    await same('Who uses them', 'writes', 'SELECT writes FROM cache_line_users ORDER BY 1 DESC LIMIT 10');
  },
  async Loops({ tab, same, shows }) {
    await shows('Loop tree', 'fill');
    await same(
      'All loops',
      'iterations',
      'SELECT iterations FROM loops ORDER BY total_instructions DESC, id LIMIT 10',
    );
    await tab.go('loops?loops.search=write_bytes');
    await tab.click(/^#\d+$/, 'All loops');
    await shows('Access patterns', 'sequential');
  },
  async Cache({ same }) {
    await same('Totals', 'branches', 'SELECT sum(branches) FROM function_misses');
    await same(
      'Memory that is missed',
      'd1_misses',
      'SELECT d1_misses FROM site_misses ORDER BY 1 DESC LIMIT 10',
    );
  },
  async Errors({ tab, same, shows }) {
    await same('Memory errors', 'count', 'SELECT count FROM errors ORDER BY id');
    await tab.click('#1', 'Memory errors');
    await shows('Where its block was allocated', 'lose');
  },
  async 'SQL console'({ tab, shows }) {
    await tab.click('Scripts', 'Reference');
    await tab.click('top_allocators', 'Reference');
    await shows('Result', 'link_nodes');
  },
};

export async function tour(context: TestContext, tab: Tab, target: string) {
  await tab.settle();
  assert.deepEqual(await tab.page.locator('nav a').allTextContents(), Object.keys(STOPS));
  const stop: Stop = {
    tab,
    async same(panel, column, sql) {
      const expected = sqlValues(target, sql);
      assert.notEqual(expected.length, 0, sql);
      assert.deepEqual(await tab.figures(panel, column), expected, `${panel}: ${column}`);
    },
    async shows(panel, text) {
      const shown = await tab.panel(panel).textContent();
      assert.ok(shown?.includes(text), `${panel} lacks ${text}: ${shown}`);
    },
  };
  for (const [title, visit] of Object.entries(STOPS)) {
    await context.test(title, async () => {
      await tab.click(title);
      await tab.assertSound();
      await visit(stop);
      await tab.assertSound();
    });
  }
}
