// Runs the `memq` and the `chromium` that are on PATH, in a scratch folder. BROWSER=firefox takes that instead,
// where Playwright sees neither downloads nor the bodies of requests.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { chromium, firefox } from 'playwright-core';
import type { Browser, Page } from 'playwright-core';

const PATIENCE_MS = 120_000; // After that, a wait is taken for a hang.

export const ROOT = resolve(fileURLToPath(import.meta.url), '../../../../..');
export const scratch = mkdtempSync(join(tmpdir(), 'memq-ui-'));

const options = {
  cwd: scratch,
  env: { ...process.env, MEMQ_RUNTIME_DIR: join(scratch, 'sockets'), TMPDIR: scratch },
};
const children: ChildProcess[] = [];

export const run = (program: string, ...words: string[]) =>
  execFileSync(program, words, { ...options, encoding: 'utf8' });
const which = (program: string) => run('sh', '-c', `command -v ${program}`).trim();

export function compile(source: string, output: string, ...flags: string[]) {
  const headers = [`-I${dirname(which('memq'))}/../include`, `-I${ROOT}/tests/programs`];
  run('gcc', '-O1', '-pthread', ...headers, ...flags, '-o', output, source);
}

// The values of a result, row after row.
export function sqlValues(target: string, sql: string): unknown[] {
  const rows = JSON.parse(run('memq', 'sql', '--json', target, sql) || '[]') as Record<string, unknown>[];
  return rows.flatMap((row) => Object.values(row));
}

// Starts a memq command, and waits for its first line.
export async function start(...words: string[]) {
  const child = spawn('memq', words, { ...options, stdio: ['pipe', 'pipe', 'inherit'] });
  children.push(child);
  const ended = once(child, 'exit');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function readLine() {
    const line = await lines.next();
    assert(!line.done, `memq ${words.join(' ')} has ended`);
    return line.value;
  }
  return {
    firstLine: await readLine(),
    pid: child.pid,
    tell: (line = '') => (child.stdin.write(`${line}\n`), readLine()),
    finish: () => (child.stdin.end(), ended),
    stop: () => (child.kill(), ended),
  };
}

export async function serve(target: string) {
  const server = await start('web', target);
  return { address: /http:\S+/.exec(server.firstLine)?.[0] ?? '', stop: server.stop, pid: server.pid };
}

export const runningPid = () => String((JSON.parse(run('memq', 'ps', '--json')) as [{ pid: number }])[0].pid);

export const launch = () =>
  process.env.BROWSER === 'firefox'
    ? firefox.launch({ channel: 'moz-firefox', executablePath: which('firefox') })
    : chromium.launch({ executablePath: which('chromium'), args: ['--disable-gpu'] });

export function cleanUp() {
  for (const child of children) child.kill();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}

// A page that notes whatever goes wrong in it, and whatever it asks of another place.
export class Tab {
  readonly complaints: string[] = [];

  private address = '';

  private constructor(readonly page: Page) {}

  static async open(browser: Browser, address: string): Promise<Tab> {
    const tab = new Tab(
      await browser.newPage({ viewport: { width: 1280, height: 700 }, reducedMotion: 'reduce' }),
    );
    const { page, complaints } = tab;
    const isOwn = (url: string) =>
      ['blob:', 'data:', tab.address.replace(/\?.*/, '')].some((start) => url.startsWith(start));
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('dialog', (dialog) => complaints.push(`dialog: ${dialog.message()}`));
    page.on('request', (request) => isOwn(request.url()) || complaints.push(request.url()));
    await tab.visit(address);
    return tab;
  }

  // Goes to another server or file, which is much quicker than opening a tab.
  async visit(address: string) {
    await this.page.goto('about:blank');
    this.address = address;
    this.complaints.length = 0;
    await this.page.goto(address);
  }

  // Waits until nothing has been loading for a few frames, since one answer can lead to more queries.
  async settle() {
    await this.page.evaluate(async () => {
      for (let calm = 0; calm < 3;) {
        await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
        calm = document.querySelector('[aria-busy=true], .loading') ? 0 : calm + 1;
      }
    });
  }

  async go(route: string) {
    await this.page.evaluate((fragment) => location.assign(fragment), `#/${route}`);
    await this.settle();
  }

  // Clicks the first link or button with that text, in the panel with that title if one is given.
  async click(text: string | RegExp, panel?: string) {
    const within = panel ? this.panel(panel) : this.page;
    const hasText = typeof text === 'string' ? new RegExp(`^${text}$`) : text;
    await within.locator('a, button').filter({ hasText }).first().dispatchEvent('click');
    await this.settle();
  }

  panel(title: string) {
    return this.page.locator(`.panel[aria-label=${JSON.stringify(title)}]`);
  }

  // The exact figures of a panel's column, or of whatever else the selector picks.
  figures(title: string, column: string): Promise<number[]> {
    const selector = /^\w+$/.test(column) ? `[data-column=${column}] [data-value]` : column;
    return this.panel(title)
      .locator(selector)
      .evaluateAll((all) => all.map((each) => Number(each.dataset.value)));
  }

  async assertSound() {
    const faults = await this.page.locator('.problem, img[src], #app script').allTextContents();
    assert.deepEqual([...this.complaints, ...faults], [], this.page.url());
  }
}
