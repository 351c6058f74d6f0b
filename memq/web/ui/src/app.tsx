import { render } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Backend } from './backend/backend';
import { Loading, Problem } from './components/panel';
import { parseRoute, RouteContext } from './core/route';
import { Scheduler } from './core/scheduler';
import { SessionContext } from './core/session';
import { isRunning, useTarget } from './core/target';
import { Navigation } from './shell/navigation';
import { Page, pageKey } from './shell/page';
import { TopBar } from './shell/top_bar';
import './styles/index.css';

function useRoute() {
  const [fragment, setFragment] = useState(location.hash);
  useEffect(() => {
    const follow = () => setFragment(location.hash);
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return useMemo(() => parseRoute(fragment), [fragment]);
}

function App({ backend, scheduler }: { backend: Backend; scheduler: Scheduler }) {
  const route = useRoute();
  const { target, failure, poll } = useTarget(backend, scheduler);
  // Leave to scan lasts until the page is left, or the program goes on from a pause.
  const page = pageKey(route);
  const running = !!target && isRunning(target.status);
  const visit = useMemo(() => ({ page, running }), [page, running]);
  const [scanned, setScanned] = useState<typeof visit>();

  if (!target) return <div class="splash">{failure ? <Problem error={failure} /> : <Loading />}</div>;
  const scan = () => {
    setScanned(visit);
    scheduler.refresh(['scan']);
  };
  const session = { ...target, backend, scheduler, running, mayScan: !running || scanned === visit, scan };
  return (
    <SessionContext.Provider value={session}>
      <RouteContext.Provider value={route}>
        <TopBar failure={failure} poll={poll} />
        <Navigation />
        <Page key={page} />
      </RouteContext.Provider>
    </SessionContext.Provider>
  );
}

export function start(backend: Backend): void {
  const root = document.body.appendChild(Object.assign(document.createElement('div'), { id: 'app' }));
  render(<App backend={backend} scheduler={new Scheduler(backend)} />, root);
}
