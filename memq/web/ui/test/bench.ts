// npm run bench [views|live]: how soon each view of a large profile appears, and how much an open page slows a busy program.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp, compile, launch, ROOT, runningPid, scratch, serve, start, Tab } from './harness';

const RUNS = 3;
const VIEWS = [
  'overview',
  'timeline',
  'flame',
  'threads',
  'sites',
  'objects',
  'leaks',
  'sizes',
  'lifetimes',
  'reallocs',
  'globals',
  'functions',
  'functions?show=heap',
  `source?file=${ROOT}/bench/large_heap.c`,
  'site?id=500',
  'object?id=500',
  'function?name=allocate',
  'sql',
];
const LIVE_VIEWS = ['overview', 'flame', 'objects'];

// Keeps 100,000 blocks. For each line of input it replaces them for ten seconds, and prints how many it did.
const BUSY = `
  #include <stdio.h>
  #include <stdlib.h>
  #include <time.h>
  static char *volatile blocks[100000];
  int main(void) {
      for (int i = 0; i < 100000; i++) blocks[i] = malloc(64);
      for (long done = 0; printf("%ld\\n", done), !fflush(stdout) && getchar() != EOF;) {
          time_t end = time(0) + 11;
          while (time(0) < end - 10) continue;
          for (done = 0; done % 1000 || time(0) < end; done++) {
              free(blocks[done % 100000]);
              *(blocks[done % 100000] = malloc(64)) = 1;
          }
      }
  }`;

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1] ?? NaN;
const browser = await launch();

// Unlike the time on the clock, this hardly depends on what else the machine does.
function cpuSeconds(pid: number | undefined): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13);
  return (Number(user) + Number(system)) / 100;
}

async function timeViews() {
  compile(`${ROOT}/bench/large_heap.c`, 'large_heap', '-g');
  const program = await start(
    'run',
    '-q',
    '--num-callers=24',
    '--memq-out-file=large.memq',
    '--',
    './large_heap',
    '1000000',
    '64',
    '100000',
  );
  await program.finish();
  const { address, pid } = await serve('large.memq');
  console.log("Seconds from a new tab to the first figures, to all, and of the server's CPU");
  for (const view of VIEWS) {
    const [first, all]: [number[], number[]] = [[], []];
    const before = cpuSeconds(pid);
    for (let round = 0; round < RUNS; round++) {
      const tab = await Tab.open(browser, `${address}#/${view}`);
      const elapsed = () => tab.page.evaluate(() => performance.now() / 1000);
      await tab.page.waitForFunction(() => document.querySelector('.panel[aria-busy=false]'));
      first.push(await elapsed());
      await tab.settle();
      all.push(await elapsed());
      await tab.assertSound();
      await tab.page.close();
    }
    const figures = [median(first), median(all), (cpuSeconds(pid) - before) / RUNS];
    console.log(view.replace(ROOT, '').padEnd(36), ...figures.map((seconds) => seconds.toFixed(2)));
  }
}

async function timeSlowdown() {
  writeFileSync(join(scratch, 'busy.c'), BUSY);
  compile('busy.c', 'busy', '-g');
  const program = await start('run', '-q', '--', './busy');
  const { address } = await serve(runningPid());
  console.log('\nWork lost with the page open, and the share of the time that a request was under way');
  for (const view of LIVE_VIEWS) {
    const [lost, held]: [number[], number[]] = [[], []];
    for (let round = 0; round < RUNS; round++) {
      const alone = Number(await program.tell());
      const tab = await Tab.open(browser, `${address}#/${view}`);
      await tab.settle();
      const opened = performance.now();
      let waited = 0;
      tab.page.on(
        'requestfinished',
        (request) => request.url().endsWith('/query') && (waited += request.timing().responseEnd),
      );
      lost.push(100 - (100 * Number(await program.tell())) / alone);
      held.push((100 * waited) / (performance.now() - opened));
      await tab.page.close();
    }
    console.log(view.padEnd(36), `${median(lost).toFixed(1)}%`, `${median(held).toFixed(1)}%`);
  }
  await program.finish();
}

try {
  if (process.argv[2] !== 'live') await timeViews();
  if (process.argv[2] !== 'views') await timeSlowdown();
} finally {
  await browser.close();
  cleanUp();
}
