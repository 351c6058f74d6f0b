// Follows the target: running, paused, ended, or out of reach.
import { useCallback, useEffect, useRef, useState } from 'preact/hooks';
import type { Backend, Failure, Script, Status } from '../backend/backend';
import { failureOf } from './scheduler';
import type { Scheduler } from './scheduler';

const POLL_MS = 1000;

export interface Target {
  status: Status;
  analyses: ReadonlySet<string>;
  scripts: Script[];
}

export const isRunning = ({ live, state }: Status) => live && state === 'running';

export const nameOf = ({ command, profile }: Status) => command || (profile ?? '');

async function load(backend: Backend, status: Status): Promise<Target> {
  const [scripts, [enabled]] = await Promise.all([
    backend.scripts(),
    backend.query([{ sql: 'SELECT name FROM analyses WHERE enabled' }]),
  ]);
  if (!enabled || 'error' in enabled) throw new Error(enabled?.error.message);
  return { status, scripts, analyses: new Set(enabled.rows.flat() as string[]) };
}

export function useTarget(backend: Backend, scheduler: Scheduler) {
  const [target, setTarget] = useState<Target>();
  const [failure, setFailure] = useState<Failure>();
  const known = useRef<{ target?: Target; failed?: boolean; busy?: boolean }>({});

  const poll = useCallback(async () => {
    const before = known.current;
    if (before.busy) return;
    before.busy = true;
    try {
      const status = await backend.status();
      // Another pid is another run, which has replaced the profile.
      const now =
        before.target?.status.pid === status.pid ? { ...before.target, status } : await load(backend, status);
      const changed = JSON.stringify(now.status) !== JSON.stringify(before.target?.status);
      known.current = { target: now };
      if (changed) setTarget(now);
      setFailure(undefined);
      if (isRunning(status)) scheduler.refreshIfRested();
      else if (changed || before.failed) scheduler.refresh(['quick', 'slow', 'scan']);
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
