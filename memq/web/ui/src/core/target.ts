// Follows the target: running, paused, ended, or out of reach.
import { useCallback, useEffect, useRef, useState } from 'preact/hooks';
import type { Backend, Failure, Result, Script, Status } from '../backend/backend';
import { isNative, setNative } from './recorder';
import { failureOf } from './scheduler';
import type { Scheduler } from './scheduler';

const POLL_MS = 1000;

export interface Target {
  status: Status;
  analyses: ReadonlySet<string>;
  tables: ReadonlySet<string>; // An earlier format has fewer. Those of a baseline start with `baseline.`.
  scripts: Script[];
}

export const isRunning = ({ live, state }: Status) => live && state === 'running';

export const nameOf = ({ command, profile }: Status) => command || (profile ?? '');

function names(result: Result | undefined): Set<string> {
  if (!result || 'error' in result) throw new Error(result?.error.message);
  return new Set(result.rows.flat() as string[]);
}

const tablesIn = (schema: string) =>
  `SELECT '${schema}' || name FROM ${schema}_tables WHERE unavailable IS NULL`;

// Another pid is another run, which has replaced the profile.
const dataOf = (status?: Status) => JSON.stringify([status?.pid, status?.baseline]);

async function load(backend: Backend, status: Status): Promise<Target> {
  const [scripts, [analyses, tables, native]] = await Promise.all([
    backend.scripts(),
    backend.query([
      { sql: 'SELECT name FROM analyses WHERE enabled' },
      { sql: tablesIn('') + (status.baseline ? ` UNION ALL ${tablesIn('baseline.')}` : '') },
      { sql: 'SELECT 1 FROM process WHERE instructions IS NULL' },
    ]),
  ]);
  setNative(names(native).size > 0);
  return { status, scripts, analyses: names(analyses), tables: names(tables) };
}

// Between two polls, a program can go from one pause to the next. Only its clock tells them apart.
async function stoppedAt(backend: Backend, status: Status): Promise<string> {
  if (!status.live || isRunning(status)) return '';
  // Real time goes on during a pause.
  const clock = isNative() ? 'allocs, frees, mapped_bytes' : 'instructions';
  return JSON.stringify(await backend.query([{ sql: `SELECT ${clock} FROM process` }]));
}

export function useTarget(backend: Backend, scheduler: Scheduler) {
  const [target, setTarget] = useState<Target>();
  const [failure, setFailure] = useState<Failure>();
  const known = useRef<{ target?: Target; clock?: string; failed?: boolean; busy?: boolean }>({});

  const poll = useCallback(async () => {
    const before = known.current;
    if (before.busy) return;
    before.busy = true;
    try {
      const status = await backend.status();
      const now =
        before.target && dataOf(before.target.status) === dataOf(status)
          ? { ...before.target, status }
          : await load(backend, status);
      const changed = JSON.stringify(now.status) !== JSON.stringify(before.target?.status);
      const clock = await stoppedAt(backend, status);
      known.current = { target: now, clock };
      if (changed) setTarget(now);
      setFailure(undefined);
      if (changed || before.failed || clock !== before.clock)
        scheduler.refresh(isRunning(status) ? undefined : ['quick', 'slow', 'scan']);
      else if (isRunning(status)) scheduler.refreshIfRested();
    } catch (error) {
      known.current = { target: before.target, failed: true };
      setFailure(failureOf(error));
    }
  }, [backend, scheduler]);

  useEffect(() => {
    void poll();
    const timer = setInterval(() => document.hidden || void poll(), POLL_MS);
    return () => clearInterval(timer);
  }, [poll]);

  return { target, failure, poll };
}
