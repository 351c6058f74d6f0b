// node build.mjs OUTDIR: bundles the pages into that folder. index.html, app.js and app.css are what `memq web`
// serves. report.html is all of the HTML report but its data, which memq appends.
import { build } from 'esbuild';
import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

if (process.argv.length !== 3) {
  console.error('Usage: node build.mjs OUTDIR');
  process.exit(2);
}
const outdir = resolve(process.argv[2]);
process.chdir(dirname(fileURLToPath(import.meta.url)));

function licenceOf(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} has no licence file`);
  return `${name} ${version}\n\n${readFileSync(`${folder}/${file}`, 'utf8').trim()}`;
}

async function bundle(entry, options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: process.cwd(),
    entryPoints: [entry],
    outdir,
    write: false,
    metafile: true,
    bundle: true,
    minify: true,
    legalComments: 'external',
    target: 'es2022',
    logLevel: 'warning',
    ...options,
  });
  const output = (ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '';
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  const licences = [...[...new Set(packages)].sort().map(licenceOf), output('.js.LEGAL.txt')];
  return { js: output('.js'), css: output('.css'), licences: licences.join('\n\n\n') };
}

// HTML has no way to escape the text of a script or style.
function inline(text) {
  if (/<!--|<\/(script|style)/i.test(text)) throw new Error('the text would end its element');
  return text;
}

const block = (name, bytes) =>
  `<script type="application/gzip" id="memq-${name}">${gzipSync(bytes, { level: 9 }).toString('base64')}</script>`;

function reportPage(report, worker) {
  const hash = createHash('sha256').update(report.js).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${hash}' 'wasm-unsafe-eval'; worker-src blob:; style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>memq</title>
<style>${inline(report.css)}</style>
<script>${inline(report.js)}</script>
<script type="text/plain" id="memq-licences">\n${inline(`${report.licences}\n${worker.licences}`)}</script>
<body><noscript>This page needs JavaScript.</noscript>
${block('worker', worker.js)}
${block('sqlite', readFileSync('node_modules/@sqlite.org/sqlite-wasm/dist/sqlite3.wasm'))}
`;
}

const [app, report, worker] = await Promise.all([
  bundle('src/main.ts'),
  bundle('src/report.ts'),
  // SQLite uses its own address only to find files, and is handed the one that it needs.
  bundle('src/backend/embedded_worker.ts', { define: { 'import.meta.url': '"about:blank"' } }),
]);
mkdirSync(outdir, { recursive: true });
writeFileSync(`${outdir}/app.js`, `${app.js}\n${app.licences.replace(/^/gm, '// ')}\n`);
writeFileSync(`${outdir}/app.css`, app.css);
writeFileSync(`${outdir}/report.html`, reportPage(report, worker));
copyFileSync('src/index.html', `${outdir}/index.html`);
