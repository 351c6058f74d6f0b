// node call_report.mjs REPORT.html: opens a report in Chromium, with no network, and calls its backend.
// Reads a JSON list of [method, ...arguments]. Prints what each gave, and what the page asked for or complained of.
// The method `abandon` starts queries and drops them.
import { build } from 'esbuild';
import { readFileSync } from 'node:fs';
import { fileURLToPath, pathToFileURL, URL } from 'node:url';
import { chromium } from 'playwright-core';

const { outputFiles } = await build({
  stdin: {
    contents: `import { embeddedBackend } from './embedded';
      const backend = embeddedBackend();
      backend.abandon = (queries) => backend.query(queries, AbortSignal.timeout(50));
      globalThis.call = ([method, ...values]) => backend[method](...values).then(
        (answer) => answer instanceof Blob ? answer.text() : answer,
        ({ kind, name, message }) => ({ error: { kind: kind ?? name, message } })).then(JSON.stringify);`,
    resolveDir: fileURLToPath(new URL('../src/backend', import.meta.url)),
  },
  bundle: true,
  write: false,
});

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
const page = await browser.newPage({ offline: true });
const complaints = [];
page.on('pageerror', (error) => complaints.push(error.message));
page.on('console', (message) => complaints.push(message.text()));
page.on('request', (request) => /^(file|blob|data):/.test(request.url()) || complaints.push(request.url()));
await page.goto(pathToFileURL(process.argv[2]).href);
await page.evaluate(outputFiles[0].text);

const answers = [];
for (const call of JSON.parse(readFileSync(0, 'utf8')))
  answers.push(JSON.parse(await page.evaluate(`call(${JSON.stringify(call)})`)));
console.log(JSON.stringify({ answers, complaints }));
await browser.close();
