// Decides when the queries on the screen run. Each request holds a live program, so there is one at a time,
// and refreshes are spaced by how long they take.
import { BackendError } from '../backend/backend';
import type { Backend, Query, Result } from '../backend/backend';

// A slow query goes after the quick ones, so that it does not delay them. A scan looks for leaks: on a
// running program it waits to be asked for, and is never refreshed. Linked queries must see one instant,
// so when one of them runs, all do.
export type Cost = 'quick' | 'slow' | 'scan' | 'linked';

export interface Watcher {
  query: Query;
  cost: Cost;
  deliver(result: Result): void;
}

const SHORTEST_PERIOD_MS = 1000;
const REST_PER_WORK = 40; // So refreshes take at most 2.5% of the time.

const COLD_FACTOR = 4; // A query's first run also pays for reading debug info, which later ones do not.

interface Run {
  took: number; // In milliseconds; 0 until it has run.
  at: number;
}

export function failureOf(error: unknown) {
  const kind = error instanceof BackendError ? error.kind : 'internal';
  return { kind, message: error instanceof Error ? error.message : String(error) };
}

export class Scheduler {
  private readonly backend: Pick<Backend, 'query'>;
  private readonly now: () => number;
  private readonly watchers = new Map<Watcher, Run>(); // With the last run of each.
  private readonly due = new Set<Watcher>();
  private request?: { batch: Watcher[]; abort: AbortController };
  private restingSince = 0;

  constructor(backend: Pick<Backend, 'query'>, now = () => performance.now()) {
    this.backend = backend;
    this.now = now;
  }

  // Runs the query soon, and again at each refresh. Gives the function that ends this.
  watch(watcher: Watcher): () => void {
    this.watchers.set(watcher, { took: 0, at: Infinity });
    this.enqueue([watcher]);
    return () => {
      this.watchers.delete(watcher);
      this.due.delete(watcher);
      if (this.request?.batch.every((each) => !this.watchers.has(each))) this.request.abort.abort();
    };
  }

  refresh(costs: Cost[] = ['quick', 'slow', 'linked']): void {
    this.enqueue([...this.watchers.keys()].filter(({ cost }) => costs.includes(cost)));
  }

  // When the oldest answer on the screen came, scans apart.
  oldestAnswerAt(): number {
    return Math.min(this.now(), ...this.refreshed().map(({ at }) => at));
  }

  // To be called often while the program runs and the page is visible.
  refreshIfRested(): void {
    const work = this.refreshed().reduce((sum, { took }) => sum + took, 0);
    const rest = this.now() - this.restingSince;
    if (!this.request && rest >= Math.max(SHORTEST_PERIOD_MS, REST_PER_WORK * work)) this.refresh();
  }

  private refreshed(): Run[] {
    return [...this.watchers].flatMap(([{ cost }, run]) => (cost === 'scan' ? [] : run));
  }

  private enqueue(watchers: Watcher[]): void {
    for (const watcher of watchers) this.due.add(watcher);
    queueMicrotask(() => void this.runNext());
  }

  private nextBatch(): Watcher[] {
    const of = (cost: Cost) => [...this.due].filter((watcher) => watcher.cost === cost);
    const linked = of('linked').length
      ? [...this.watchers.keys()].filter(({ cost }) => cost === 'linked')
      : [];
    // Scans go together, since the queries of one instant share one.
    return (
      [[...of('quick'), ...linked], of('slow').slice(0, 1), of('scan')].find((batch) => batch.length) ?? []
    );
  }

  private async runNext(): Promise<void> {
    const batch = this.nextBatch();
    if (this.request || !batch.length) return;
    const abort = new AbortController();
    this.request = { batch, abort };
    for (const watcher of batch) this.due.delete(watcher);
    const started = this.now();
    // Several parts of a page can watch one query, which then runs once.
    const queries = new Map(batch.map(({ query }) => [JSON.stringify(query), query]));
    const results = await this.backend
      .query([...queries.values()], abort.signal)
      .catch((error: unknown) => batch.map((): Result => ({ error: failureOf(error) })));
    this.restingSince = this.now();
    this.request = undefined;
    for (const watcher of batch) {
      const result = results[[...queries.keys()].indexOf(JSON.stringify(watcher.query))];
      if (!result || !this.watchers.has(watcher)) continue;
      const took = (this.restingSince - started) / batch.length;
      const isWarm = this.watchers.get(watcher)?.took;
      this.watchers.set(watcher, { took: isWarm ? took : took / COLD_FACTOR, at: this.restingSince });
      watcher.deliver(result);
    }
    await this.runNext();
  }
}
