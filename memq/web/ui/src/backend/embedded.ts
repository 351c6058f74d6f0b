// The backend of the HTML report. All that it knows is in blocks of the same file: gzip, in base64.
import { BackendError } from './backend';
import type { Backend, Result, Schema, Script, Source, Status } from './backend';
import { Engine } from './embedded_engine';

// As memq/web/html_report.c writes it.
interface Catalog {
  status: Status;
  schema: Schema;
  scripts: Script[];
  sources: Record<string, Source>;
}

async function readBlock(name: string): Promise<Blob> {
  try {
    const text = atob(document.getElementById(`memq-${name}`)!.textContent);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).blob();
  } catch {
    throw new BackendError({ kind: 'bad_file', message: 'This report is damaged or cut short.' });
  }
}

const readBaseline = async ({ status }: Catalog) =>
  status.baseline && { profile: await readBlock('baseline'), matches: await readBlock('matches') };

const notLive = () =>
  Promise.reject(new BackendError({ kind: 'failed', message: 'A report is not a running program.' }));

export function embeddedBackend(): Backend {
  const catalog = readBlock('catalog').then(async (blob) => JSON.parse(await blob.text()) as Catalog);
  const engine = new Engine(
    Promise.all([
      readBlock('worker'),
      readBlock('sqlite'),
      readBlock('profile'),
      catalog.then(readBaseline),
    ]).then(([script, sqlite, profile, baseline]) => ({ script, sqlite, profile, baseline })),
  );
  return {
    query: (queries, signal) => engine.ask<Result[]>({ queries }, signal),
    csv: (query, signal) => engine.ask<Blob>({ csv: query }, signal),
    status: async () => (await catalog).status,
    schema: async () => (await catalog).schema,
    scripts: async () => (await catalog).scripts,
    async source(path) {
      const { sources } = await catalog;
      return Object.hasOwn(sources, path) ? sources[path]! : null;
    },
    pause: notLive,
    resume: notLive,
    save: notLive,
    mark: notLive,
  };
}
