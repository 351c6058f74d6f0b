// Every view opens on the profiles of 0.1.0, and so does a page of each kind that it links to.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { cleanUp, launch, ROOT, run, scratch, serve, Tab } from '../harness';

const browser = await launch();
after(async () => {
  await browser.close();
  cleanUp();
});
const tab = await Tab.open(browser, 'about:blank');

const routes = (selector: string) =>
  tab.page
    .locator(`${selector} a[href^="#/"]`)
    .evaluateAll((links) => links.map((link) => link.getAttribute('href')?.slice(2) ?? ''));

// Returns the names of the views that it saw.
async function crawl(address: string): Promise<string[]> {
  await tab.visit(address);
  await tab.settle();
  const viewOf = (route: string) => route.replace(/\?.*/, '');
  const found = new Map((await routes('nav')).map((route) => [viewOf(route), route]));
  for (const route of found.values()) {
    await tab.go(route);
    await tab.assertSound();
    assert.doesNotMatch(
      (await tab.page.locator('main').textContent()) ?? '',
      /NaN|no such (table|column)/,
      route,
    );
    for (const link of await routes('main')) if (!found.has(viewOf(link))) found.set(viewOf(link), link);
  }
  return [...found.keys()];
}

for (const sample of ['default', 'analyses', 'merged'])
  run('sh', '-c', `xz -dc "$0" > ${sample}`, `${ROOT}/tests/formats/1/${sample}.xz`);

for (const sample of ['default', 'merged']) {
  test(`the sample ${sample}`, async () => {
    const views = await crawl((await serve(sample)).address);
    for (const view of ['site', 'function', ...(sample === 'default' ? [] : ['loop', 'error'])])
      assert.ok(views.includes(view), view);
  });
}

test('an HTML report of one, against another', async () => {
  run(
    'memq',
    'report',
    '--format=html',
    '--no-source',
    '--baseline=default',
    '-o',
    'report.html',
    'analyses',
  );
  assert.ok((await crawl(pathToFileURL(join(scratch, 'report.html')).href)).includes('object'));
});
