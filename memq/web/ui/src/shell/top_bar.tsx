import { useLayoutEffect, useState } from 'preact/hooks';
import type { Failure } from '../backend/backend';
import { useNotices } from '../components/notices';
import { failureOf } from '../core/scheduler';
import { useSession } from '../core/session';
import { Keyboard } from './keyboard';

// The system's theme, until the user picks the other.
function useTheme() {
  const [theme, setTheme] = useState(sessionStorage.getItem('theme') ?? '');
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme;
    sessionStorage.setItem('theme', theme);
  }, [theme]);
  const dark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  return () => setTheme(dark ? 'light' : 'dark');
}

function Trouble({ failure }: { failure: Failure }) {
  return (
    <div class="banner problem" role="alert">
      {failure.message} What you see is no longer updated.
      {failure.kind === 'unreachable' && ' Start it again, and open the address that it prints.'}
    </div>
  );
}

export function TopBar({ failure, poll }: { failure?: Failure; poll: () => Promise<void> }) {
  const { backend, status, running } = useSession();
  const notices = useNotices().length;
  const switchTheme = useTheme();
  const [news, setNews] = useState<string>();
  const [wasLive] = useState(status.live);
  useLayoutEffect(() => {
    if (wasLive && !status.live) setNews(`The program has ended. This is its profile, ${status.profile}.`);
  }, [wasLive, status.live, status.profile]);

  const attempt = (action: Promise<unknown>) =>
    void action.then(poll, (error) => setNews(failureOf(error).message));
  const pauseOrResume = () => attempt(running ? backend.pause() : backend.resume());
  const save = () => {
    setNews('Saving…');
    attempt(backend.save().then((path) => setNews(`Saved ${path}`)));
  };
  const live = status.live && !failure;
  const liveActions = [
    { keys: 'p', does: 'Pause or resume the program', run: pauseOrResume },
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
        <code class="command" title={status.command}>
          {status.command}
        </code>
        {notices > 0 && (
          <a class="notice-count" href="#/overview">
            {notices} {notices > 1 ? 'notices' : 'notice'}
          </a>
        )}
        {live && <button onClick={pauseOrResume}>{running ? 'Pause' : 'Resume'}</button>}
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
