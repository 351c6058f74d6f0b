// Keeps the report's SQLite in a worker, so that a slow query freezes nothing and can be stopped.
import { BackendError } from './backend';
import type { Failure, Query } from './backend';

export interface Files {
  script: Blob; // embedded_worker.ts
  sqlite: Blob;
  profile: Blob;
  baseline: { profile: Blob; matches: Blob } | null;
}

export type Job = { queries: Query[] } | { csv: Query };
export type Request = Job & { files: Files };
export type Reply = { answer: unknown } | { error: Failure };

// The only way to stop a query is to end its worker. A new one must load the profile, so most are let finish.
const GRACE_MS = 500;

export class Engine {
  private worker?: Worker;
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly files: Promise<Files>) {}

  // Jobs run one at a time, in order.
  ask<T>(job: Job, signal?: AbortSignal): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      signal?.throwIfAborted();
      signal?.addEventListener('abort', () => reject(signal.reason as Error));
      this.last = this.last
        .then(async () => signal?.aborted || resolve((await this.run(job, signal)) as T))
        .catch(reject);
    });
  }

  private async run(job: Job, signal?: AbortSignal): Promise<unknown> {
    const files = await this.files;
    const worker = (this.worker ??= new Worker(
      URL.createObjectURL(new Blob([files.script], { type: 'text/javascript' })),
    ));
    let timer: ReturnType<typeof setTimeout> | undefined;
    const done = new AbortController();
    const reply = await new Promise<Reply>((resolve) => {
      const stop = (error: Failure) => {
        worker.terminate();
        this.worker = undefined;
        resolve({ error });
      };
      const stopSoon = () => {
        timer = setTimeout(stop, GRACE_MS, { kind: 'cancelled', message: 'The query was cancelled.' });
      };
      if (signal?.aborted) stopSoon();
      signal?.addEventListener('abort', stopSoon, { signal: done.signal });
      worker.onmessage = ({ data }: MessageEvent<Reply>) => resolve(data);
      worker.onerror = ({ message }) => stop({ kind: 'failed', message: `SQLite stopped: ${message}` });
      worker.postMessage({ ...job, files } satisfies Request);
    });
    done.abort();
    clearTimeout(timer);
    if ('error' in reply) throw new BackendError(reply.error);
    return reply.answer;
  }
}
