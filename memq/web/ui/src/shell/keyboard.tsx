// The shortcuts, and the sheet that lists them.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { href } from '../core/route';
import { MENU } from '../views';

export interface Shortcut {
  keys: string; // One key, or two in turn: "g o".
  does: string;
  run: () => void;
}

const focus = (selector: string) => () => document.querySelector<HTMLElement>(selector)?.focus();

const VIEW_SHORTCUTS = MENU.flatMap(({ views }) => views).map(({ key, name, title }): Shortcut => ({
  keys: `g ${key}`,
  does: title,
  run: () => location.assign(href(name)),
}));

const IN_VIEWS = [
  { keys: '← ↑ → ↓', does: 'Move in the flame graph and the source' },
  { keys: 'Ctrl Enter', does: 'Run the query' },
  { keys: 'Esc', does: 'Leave a field' },
];

function useShortcuts(shortcuts: Shortcut[]) {
  const previous = useRef('');
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || event.key === 'Shift')
        return;
      if (
        (event.target as Element).closest(
          'input:not([type=checkbox], [type=range]), select, [contenteditable=true]:not([aria-readonly])',
        )
      ) {
        if (event.key === 'Escape') focus('main')();
        return;
      }
      const typed = previous.current === 'g' ? `g ${event.key}` : event.key;
      previous.current = typed;
      const shortcut = shortcuts.find(({ keys }) => keys === typed);
      if (!shortcut) return;
      event.preventDefault();
      shortcut.run();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [shortcuts]);
}

function Keys({ title, list }: { title: string; list: Omit<Shortcut, 'run'>[] }) {
  return (
    <>
      <h3>{title}</h3>
      <dl>
        {list.map(({ keys, does }) => (
          <div key={keys}>
            <dt>
              {keys.split(' ').map((key, index) => (
                <kbd key={index}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

export function Keyboard({ actions }: { actions: Shortcut[] }) {
  const sheet = useRef<HTMLDialogElement>(null);
  const toggle = () => (sheet.current?.open ? sheet.current.close() : sheet.current?.showModal());
  const general = [
    { keys: '/', does: 'Search', run: focus('main input[type=search]') },
    { keys: 'm', does: 'Go to the main content', run: focus('main') },
    ...actions,
    { keys: '?', does: 'This sheet', run: toggle },
  ];
  useShortcuts([...general, ...VIEW_SHORTCUTS]);
  return (
    <>
      <button onClick={toggle} aria-label="Keyboard shortcuts" title="Keyboard shortcuts (?)">
        ?
      </button>
      <dialog ref={sheet} aria-label="Keyboard shortcuts">
        <header>
          <h2>Keyboard shortcuts</h2>
          <button onClick={toggle}>Close</button>
        </header>
        <Keys title="Anywhere" list={[...general, ...IN_VIEWS]} />
        <Keys title="Go to" list={VIEW_SHORTCUTS} />
      </dialog>
    </>
  );
}
