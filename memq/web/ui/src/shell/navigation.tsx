import { useContext } from 'preact/hooks';
import { href, RouteContext } from '../core/route';
import { useSession } from '../core/session';
import { findView, MENU } from '../views';

export function Navigation() {
  const view = findView(useContext(RouteContext).view);
  const { analyses } = useSession();
  return (
    <nav aria-label="Views">
      {MENU.map(({ group, views }) => (
        <div key={group} role="group" aria-label={group}>
          <span class="group">{group}</span>
          {views.map(({ name, title, needs }) => {
            const off = needs && !analyses.has(needs);
            return (
              <a
                key={name}
                href={href(name)}
                class={off ? 'off' : undefined}
                title={off ? `Needs --collect=${needs}` : undefined}
                aria-current={name === (view?.under ?? view?.name) ? 'page' : undefined}
              >
                {title}
              </a>
            );
          })}
        </div>
      ))}
    </nav>
  );
}
