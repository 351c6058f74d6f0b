// The worker of embedded_engine.ts.
import initSqlite from '@sqlite.org/sqlite-wasm';
import type { Sqlite3Static } from '@sqlite.org/sqlite-wasm';
import { Profile } from './embedded_profile';
import type { Files, Reply, Request } from './embedded_engine';

// Emscripten's hook, which the package's types leave out. Without it, the module would be fetched.
type Init = (options: {
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
}) => Promise<Sqlite3Static>;

// SQLite would look for the browser's storage, and log each failed statement.
Object.assign(globalThis, {
  sqlite3ApiConfig: {
    warn: () => {},
    disable: { vfs: { kvvfs: true, opfs: true, 'opfs-sahpool': true, 'opfs-wl': true } },
  },
});

const bytesOf = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());

async function open(files: Files): Promise<Profile> {
  const module = await WebAssembly.compile(await files.sqlite.arrayBuffer());
  const sqlite = await (initSqlite as Init)({
    instantiateWasm: (imports, done) => done(new WebAssembly.Instance(module, imports)),
  });
  const profile = new Profile(sqlite, await bytesOf(files.profile));
  if (files.baseline)
    profile.attachBaseline(await bytesOf(files.baseline.profile), await files.baseline.matches.text());
  return profile;
}

let opening: Promise<Profile> | undefined;

async function answer(request: Request): Promise<Reply> {
  try {
    const profile = await (opening ??= open(request.files));
    return 'csv' in request ? profile.csv(request.csv) : { answer: profile.query(request.queries) };
  } catch (error) {
    return { error: { kind: 'failed', message: String(error) } };
  }
}

onmessage = async ({ data }: MessageEvent<Request>) => postMessage(await answer(data));
