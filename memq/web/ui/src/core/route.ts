// The view and all its state are in the URL's fragment: #/sites?sites.sort=allocs.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Query } from '../backend/backend';
import type { Cell } from './sql';

export interface Route {
  view: string;
  params: URLSearchParams;
}

export type State = Record<string, Cell | undefined>; // Null, undefined and '' take a name away.

export function parseRoute(fragment: string): Route {
  const [, view, search] = /^#?\/?([^?]*)(.*)$/s.exec(fragment) ?? [];
  return { view: view || 'overview', params: new URLSearchParams(search) };
}

export function href(view: string, state: State = {}, base?: URLSearchParams): string {
  const params = new URLSearchParams(base);
  for (const [name, value] of Object.entries(state)) {
    if ((value ?? '') === '') params.delete(name);
    else params.set(name, String(value));
  }
  return `#/${view}${params.size ? `?${params.toString()}` : ''}`;
}

export function consoleHref({ sql, params = {} }: Query): string {
  return href('sql', { q: sql, params: Object.keys(params).length ? JSON.stringify(params) : null });
}

// The present view, with some of its state changed.
export function here(state: State): string {
  const { view, params } = parseRoute(location.hash);
  return href(view, state, params);
}

// Back undoes go(), and passes over amend().
export const go = (state: State) => location.assign(here(state));
export const amend = (state: State) => location.replace(here(state));

export const RouteContext = createContext(parseRoute(''));

export const useText = (name: string) => useContext(RouteContext).params.get(name);

export function useNumber(name: string): number | null {
  const text = useText(name);
  return text !== null && /^\d{1,15}$/.test(text) ? Number(text) : null;
}

// One of the choices, by default the first. That makes it safe to put into SQL as a name.
export function useChoice<T extends string>(name: string, choices: readonly [T, ...T[]]): T {
  const text = useText(name);
  return choices.find((choice) => choice === text) ?? choices[0];
}

// The state that takes every table of the view back to its first page.
export function firstPages(): State {
  const names = [...parseRoute(location.hash).params.keys()];
  return Object.fromEntries(names.filter((name) => name.endsWith('.page')).map((name) => [name, null]));
}
