import { useContext, useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import { Message, Problem } from '../components/panel';
import { failureOf } from '../core/scheduler';
import { RouteContext } from '../core/route';
import type { Route } from '../core/route';
import { useSession } from '../core/session';
import { nameOf } from '../core/target';
import { findView } from '../views';
import type { View } from '../views';

// Another key is another page, which starts afresh at the top.
export function pageKey({ view, params }: Route): string {
  return JSON.stringify([view, findView(view)?.subject?.map((name) => params.get(name))]);
}

function Content({ view }: { view: View | undefined }) {
  const { analyses } = useSession();
  const [error] = useErrorBoundary() as [unknown, unknown];
  if (error) return <Problem error={failureOf(error)} />;
  if (!view)
    return (
      <Message>
        There is no such view. <a href="#/overview">Go to the overview.</a>
      </Message>
    );
  if (!view.needs || analyses.has(view.needs)) return <view.content />;
  return (
    <div class="needs">
      <h2>This run did not collect it</h2>
      <p>To see it, run the program again with:</p>
      <code>memq run --collect={view.needs} -- ./app</code>
    </div>
  );
}

export function Page() {
  const view = findView(useContext(RouteContext).view);
  const name = nameOf(useSession().status);
  const main = useRef<HTMLElement>(null);
  useEffect(() => void (document.title = `${view?.title ?? 'Not found'} · ${name} · memq`), [view, name]);
  // A link that led here has gone, and the keyboard should go on from the new page.
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus();
  }, []);
  return (
    <main ref={main} tabIndex={-1}>
      {view && (
        <div class="heading">
          <h1>{view.title}</h1>
          <p>{view.purpose}</p>
        </div>
      )}
      <Content view={view} />
    </main>
  );
}
