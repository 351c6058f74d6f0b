// The backend of `memq web`.
import { BackendError } from './backend';
import type { Backend, Failure, Result, Source } from './backend';

export function httpBackend(token: string): Backend {
  // With a body it is a POST.
  async function call(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
    const response = await fetch(`/api/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { 'X-Memq-Token': token, ...(body && { 'Content-Type': 'application/json' }) },
      body: body && JSON.stringify(body),
      signal,
    }).catch((error: unknown) => {
      if (signal?.aborted) throw error;
      throw new BackendError({ kind: 'unreachable', message: 'memq web does not answer.' });
    });
    if (response.ok) return response;
    const { error } = (await response.json()) as { error: Failure };
    throw new BackendError(response.status === 404 ? { ...error, kind: 'not_found' } : error);
  }

  async function json<T>(path: string, body?: object, signal?: AbortSignal): Promise<T> {
    return (await (await call(path, body, signal)).json()) as T;
  }

  return {
    query: async (queries, signal) =>
      (await json<{ results: Result[] }>('query', { queries }, signal)).results,
    status: () => json('status'),
    schema: () => json('schema'),
    scripts: () => json('scripts'),
    source: (path) =>
      json<Source>(`source?path=${encodeURIComponent(path)}`).catch((error: unknown) => {
        if (error instanceof BackendError && error.kind === 'not_found') return null;
        throw error;
      }),
    csv: async (query, signal) => (await call('csv', query, signal)).blob(),
    pause: async () => void (await call('pause', {})),
    resume: async () => void (await call('resume', {})),
    mark: async () => void (await call('mark', {})),
    save: async () => (await json<{ path: string }>('save', {})).path,
  };
}
