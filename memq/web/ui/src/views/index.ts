// Every view, and the menu. To add one, write its file and list it here.
import type { ComponentType } from 'preact';
import { Cache } from './cache';
import { Compare } from './compare';
import { Console } from './console';
import { ErrorPage, Errors } from './errors';
import { Flame } from './flame';
import { Flow } from './flow';
import { FunctionPage } from './function';
import { Functions } from './functions';
import { Globals } from './globals';
import { Leaks } from './leaks';
import { Lifetimes } from './lifetimes';
import { Loop } from './loop';
import { Loops } from './loops';
import { ObjectPage } from './object';
import { Objects } from './objects';
import { Overview } from './overview';
import { Reallocs } from './reallocs';
import { Resident } from './resident';
import { Sharing } from './sharing';
import { Site } from './site';
import { Sites } from './sites';
import { Sizes } from './sizes';
import { Source } from './source';
import { Threads } from './threads';
import { Timeline } from './timeline';
import { Types } from './types';

export interface View {
  name: string;
  title: string;
  purpose: string;
  content: ComponentType;
  key?: string; // Its shortcut, after g.
  needs?: string; // An analysis, as --collect names it.
  subject?: string[]; // The names in the URL that say what the page is about.
  under?: string; // The entry of the menu that it belongs to.
}

function view(
  name: string,
  title: string,
  content: ComponentType,
  purpose: string,
  more: Partial<View>,
): View {
  return { name, title, purpose, content, ...more };
}

export const MENU = [
  {
    group: 'Run',
    views: [
      view('overview', 'Overview', Overview, 'The run in figures, and what to look at first', { key: 'o' }),
      view('timeline', 'Timeline', Timeline, 'The heap over the run, and what was live when', { key: 't' }),
      view('flame', 'Flame graph', Flame, 'Any metric, by call stack', { key: 'g' }),
      view('compare', 'Compare', Compare, 'What has changed since the baseline', { key: 'a' }),
      view('threads', 'Threads', Threads, 'What each thread did, and its deepest stack', { key: 'h' }),
    ],
  },
  {
    group: 'Memory',
    views: [
      view('sites', 'Sites', Sites, 'The call stacks that allocated', { key: 's' }),
      view('objects', 'Objects', Objects, 'Single blocks; open one for its byte map', { key: 'b' }),
      view('leaks', 'Leaks', Leaks, 'Live blocks, and what holds them', { key: 'l' }),
      view('resident', 'Resident', Resident, 'What is in memory, and what keeps it there', { key: 'n' }),
      view('sizes', 'Sizes', Sizes, 'How large the heap’s blocks are', { key: 'z' }),
      view('lifetimes', 'Lifetimes', Lifetimes, 'How long blocks live', { key: 'i' }),
      view('reallocs', 'Reallocs', Reallocs, 'Blocks that grow by being copied', { key: 'r' }),
      view('globals', 'Globals', Globals, 'Variables, and the segments of each module', { key: 'v' }),
    ],
  },
  {
    group: 'Code',
    views: [
      view('functions', 'Functions', Functions, 'What each executes and allocates', { key: 'f' }),
      view('source', 'Source', Source, 'The figures, line by line', { key: 'c', subject: ['file'] }),
    ],
  },
  {
    group: 'Analyses',
    views: [
      view('types', 'Struct layout', Types, 'Which fields are hot, and where they lie', {
        key: 'y',
        needs: 'variables',
      }),
      view('flow', 'Data flow', Flow, 'Which function reads what another wrote', { key: 'd', needs: 'flow' }),
      view('sharing', 'Sharing', Sharing, 'What passes between threads', { key: 'x', needs: 'flow' }),
      view('loops', 'Loops', Loops, 'Where the work is, and what could run in parallel', {
        key: 'p',
        needs: 'loops',
      }),
      view('cache', 'Cache', Cache, 'Simulated misses and mispredicted branches', {
        key: 'm',
        needs: 'cache',
      }),
      view('errors', 'Errors', Errors, 'Bad accesses, bad frees and undefined values', {
        key: 'e',
        needs: 'errors',
      }),
    ],
  },
  { group: 'Query', views: [view('sql', 'SQL console', Console, 'Ask the tables anything', { key: 'q' })] },
];

const subject = ['id', 'name'];

const VIEWS = [
  ...MENU.flatMap(({ views }) => views),
  view('site', 'Site', Site, 'One call stack that allocated', { subject, under: 'sites' }),
  view('object', 'Object', ObjectPage, 'One block, byte by byte', { subject, under: 'objects' }),
  view('function', 'Function', FunctionPage, 'Its callers, callees and memory', {
    subject: [...subject, 'file', 'line'],
    under: 'functions',
  }),
  view('loop', 'Loop', Loop, 'What joins its iterations', { subject, under: 'loops', needs: 'loops' }),
  view('error', 'Error', ErrorPage, 'Its first occurrence', { subject, under: 'errors', needs: 'errors' }),
];

export const findView = (name: string) => VIEWS.find((each) => each.name === name);
