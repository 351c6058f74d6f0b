import { useLayoutEffect, useState } from 'preact/hooks';
import type { Failure } from '../backend/backend';
import { Age } from '../components/age';
import { useNotices } from '../components/notices';
import { failureOf } from '../core/scheduler';
import { useSession } from '../core/session';
import { nameOf } from '../core/target';
import { BaselineName } from './baseline';
import { Keyboard } from './keyboard';

const THEME_KEY = 'memq-theme';

// A browser may refuse storage, as for a report in a sandboxed frame.
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

// The system's theme, until the user picks the other.
function useTheme() {
  const [theme, setTheme] = useState(() => storage()?.getItem(THEME_KEY) ?? '');
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme;
  }, [theme]);
  const dark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  const other = dark ? 'light' : 'dark';
  return () => {
    setTheme(other);
    storage()?.setItem(THEME_KEY, other);
  };
}

function Trouble({ failure }: { failure: Failure }) {
  return (
    <div class="banner problem" role="alert">
      {failure.message} What you see is no longer updated.
      {failure.kind === 'unreachable' && ' Start it again, and open the address that it prints.'}
    </div>
  );
}

function howItEnded(state: string): string {
  if (state === 'exec')
    return 'The program has replaced itself with another by exec. This is its profile up to then';
  return `The program ${state === 'killed' ? 'was killed' : 'has ended'}. This is its profile`;
}

export function TopBar({ failure, poll }: { failure?: Failure; poll: () => Promise<void> }) {
  const { backend, scheduler, status, running } = useSession();
  const notices = useNotices().length;
  const switchTheme = useTheme();
  const [news, setNews] = useState<string>();
  const [wasLive] = useState(status.live);
  useLayoutEffect(() => {
    if (wasLive && !status.live) setNews(`${howItEnded(status.state)}, ${status.profile}.`);
  }, [wasLive, status.live, status.state, status.profile]);

  const attempt = (action: Promise<unknown>) =>
    void action.then(poll, (error) => setNews(failureOf(error).message));
  const pauseOrResume = () => attempt(running ? backend.pause() : backend.resume());
  const save = () => {
    setNews('Saving…');
    attempt(backend.save().then((path) => setNews(`Saved ${path}`)));
  };
  const refresh = () => scheduler.refresh();
  const mark = () => attempt(backend.mark().then(refresh));
  const live = status.live && !failure;
  const liveActions = [
    { keys: 'r', does: 'Refresh now', run: refresh },
    { keys: 'p', does: 'Pause or resume the program', run: pauseOrResume },
    { keys: 'M', does: 'Make this moment the baseline', run: mark },
    { keys: 'S', does: 'Save a profile', run: save },
  ];
  const state = failure ? 'disconnected' : status.live ? status.state : 'profile';
  return (
    <header class="top">
      <div class="bar">
        <a class="brand" href="#/overview">
          memq
        </a>
        <span class="state" data-state={state} role="status" title={status.profile ?? undefined}>
          {state}
        </span>
        <code class="command" title={nameOf(status)}>
          {nameOf(status)}
        </code>
        <BaselineName />
        {live && running && <Age since={() => scheduler.oldestAnswerAt()} least={3} />}
        {notices > 0 && (
          <a class="notice-count" href="#/overview">
            {notices} {notices > 1 ? 'notices' : 'notice'}
          </a>
        )}
        {live && running && <button onClick={refresh}>Refresh</button>}
        {live && <button onClick={pauseOrResume}>{running ? 'Pause' : 'Resume'}</button>}
        {live && (
          <button onClick={mark} title="Make this moment the baseline">
            Mark
          </button>
        )}
        {live && <button onClick={save}>Save</button>}
        <button onClick={switchTheme} aria-label="Switch theme" title="Light or dark (t)">
          ◐
        </button>
        <Keyboard
          actions={[...(live ? liveActions : []), { keys: 't', does: 'Light or dark', run: switchTheme }]}
        />
      </div>
      {failure && <Trouble failure={failure} />}
      {news && (
        <div class="banner" role="status">
          <span>{news}</span>
          <button onClick={() => setNews(undefined)}>Dismiss</button>
        </div>
      )}
    </header>
  );
}
