// node build.mjs OUTDIR: bundles the pages into that folder.
import { build } from 'esbuild';
import { resolve } from 'node:path';

if (process.argv.length !== 3) {
  console.error('Usage: node build.mjs OUTDIR');
  process.exit(2);
}

await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: { index: 'src/index.html', app: 'src/main.ts' },
  outdir: resolve(process.argv[2]),
  loader: { '.html': 'copy' },
  bundle: true,
  minify: true,
  target: 'es2022',
  logLevel: 'warning',
});
