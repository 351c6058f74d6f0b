// Controls whose value is a name in the URL. Changing one goes back to the first page of each table.
import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { labelOf } from '../core/format';
import { amend, firstPages, here, useChoice, useText } from '../core/route';
import type { State } from '../core/route';

const TYPING_PAUSE_MS = 200;

interface ChoiceProps<T extends string> {
  name: string;
  label: string;
  choices: readonly [T, ...T[]];
  describe?: (choice: T) => string;
  resets?: State;
}

export function Select<T extends string>({
  name,
  label,
  choices,
  describe = labelOf,
  resets,
}: ChoiceProps<T>) {
  const value = useChoice(name, choices);
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => amend({ ...firstPages(), ...resets, [name]: event.currentTarget.value })}
    >
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {describe(choice)}
        </option>
      ))}
    </select>
  );
}

export function Tabs<T extends string>({ name, label, choices, describe = labelOf, resets }: ChoiceProps<T>) {
  const value = useChoice(name, choices);
  return (
    <div class="tabs" role="group" aria-label={label}>
      {choices.map((choice) => (
        <a
          key={choice}
          href={here({ ...firstPages(), ...resets, [name]: choice })}
          aria-current={choice === value}
        >
          {describe(choice)}
        </a>
      ))}
    </div>
  );
}

export function Toggle({
  name,
  resets,
  children,
}: {
  name: string;
  resets?: State;
  children: ComponentChildren;
}) {
  return (
    <label class="toggle">
      <input
        type="checkbox"
        checked={useText(name) !== null}
        onChange={(event) =>
          amend({ ...firstPages(), ...resets, [name]: event.currentTarget.checked ? 1 : null })
        }
      />
      {children}
    </label>
  );
}

export function Search({ name, label = 'Search' }: { name: string; label?: string }) {
  const value = useText(name) ?? '';
  const [draft, setDraft] = useState<string>();
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => setDraft((typed) => (typed === value ? undefined : typed)), [value, draft]);
  useEffect(() => () => clearTimeout(timer.current), []);

  function type(typed: string) {
    setDraft(typed);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => amend({ ...firstPages(), [name]: typed }), TYPING_PAUSE_MS);
  }
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      spellcheck={false}
      value={draft ?? value}
      onInput={(event) => type(event.currentTarget.value)}
    />
  );
}

// A condition that another view set, with the way to drop it.
export function Filter({ clears, children }: { clears: State; children: ComponentChildren }) {
  return (
    <a class="filter" href={here({ ...firstPages(), ...clears })} title="Remove this filter">
      {children} ✕
    </a>
  );
}
