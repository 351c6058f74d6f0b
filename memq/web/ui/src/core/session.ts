// What every view shares: the target, its state, and the way to query it.
import { createContext } from 'preact';
import { useContext, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Backend, Failure, Query, Result, Script, Status } from '../backend/backend';
import type { Cost, Scheduler } from './scheduler';
import { toRows } from './sql';
import type { Row } from './sql';

export interface Session {
  backend: Backend;
  scheduler: Scheduler;
  status: Status;
  running: boolean;
  analyses: ReadonlySet<string>;
  tables: ReadonlySet<string>;
  scripts: Script[];
  mayScan: boolean;
  scan: () => void;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('A view needs a session.');
  return session;
}

// True within a part of a page whose panels must show one instant of a running program.
export const OneInstant = createContext(false);

export interface Answer<T> {
  rows?: T[]; // While `loading`, those of the query before.
  at?: number; // When they came, by performance.now().
  truncated: boolean;
  error?: Failure;
  loading: boolean;
  withheld: boolean; // A scan that nobody has asked for.
}

// The rows of a query, kept up to date. T states its columns.
export function useQuery<T = Row>(query: Query, ownCost: Cost = 'quick'): Answer<T> {
  const { scheduler, mayScan, running } = useSession();
  const cost = useContext(OneInstant) && running ? 'linked' : ownCost;
  const key = JSON.stringify(query);
  const withheld = cost === 'scan' && !mayScan;
  const [last, setLast] = useState<{ key: string; result: Result; at: number }>();

  useLayoutEffect(() => {
    // The program has gone on since any earlier scan.
    if (withheld) return setLast(undefined);
    const deliver = (result: Result) =>
      setLast((before) => {
        // What is on the screen outlasts the server.
        const gone = 'error' in result && result.error.kind === 'unreachable';
        return gone && before?.key === key ? before : { key, result, at: performance.now() };
      });
    return scheduler.watch({ query: JSON.parse(key) as Query, cost, deliver });
  }, [scheduler, key, cost, withheld]);

  return useMemo(() => {
    const loading = last?.key !== key;
    const answer = { loading: loading && !withheld, withheld, truncated: false };
    if (!last || withheld) return answer;
    if ('error' in last.result) return loading ? answer : { ...answer, error: last.result.error };
    return { ...answer, rows: toRows(last.result) as T[], truncated: last.result.truncated, at: last.at };
  }, [last, key, withheld]);
}

// The value of a promise, such as a source file. `load` must keep its identity while it means the same.
export function useLoaded<T>(load: () => Promise<T>): { value?: T; error?: unknown } {
  const [state, setState] = useState<{ value?: T; error?: unknown }>({});
  useLayoutEffect(() => {
    let current = true;
    load().then(
      (value) => current && setState({ value }),
      (error: unknown) => current && setState({ error }),
    );
    return () => void (current = false);
  }, [load]);
  return state;
}
