import { acceptCompletion, autocompletion } from '@codemirror/autocomplete';
import type { Completion, CompletionContext } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { sql, SQLite } from '@codemirror/lang-sql';
import { bracketMatching } from '@codemirror/language';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import type { Schema } from '../backend/backend';

type Table = Schema['tables'][number];

const columnsOf = (table: Table) =>
  table.columns.map(({ name, type, doc }): Completion => ({
    label: name,
    type: 'property',
    detail: type,
    info: doc,
    boost: 2,
  }));

// The functions, and without a prefix the columns of the tables that the text names.
function bareNames({ tables, functions }: Schema, context: CompletionContext) {
  const word = context.matchBefore(/[\w.:]*/);
  if (!word || /[.:]/.test(word.text) || (!word.text && !context.explicit)) return null;
  const named = new Set(context.state.doc.toString().match(/\w+/g));
  const options = [
    ...tables.filter(({ name }) => named.has(name)).flatMap(columnsOf),
    ...functions.map(({ name, parameters, doc }) => ({
      label: name,
      type: 'function',
      detail: `(${parameters})`,
      info: doc,
    })),
  ];
  return { from: word.from, options, validFor: /^\w*$/ };
}

export function sqlExtensions(schema: Schema, onChange: (text: string) => void) {
  const tables = schema.tables.map((table) => {
    const self = { label: table.name.replace(/^baseline\./, ''), type: 'type', info: table.doc, boost: 1 };
    return [table.name, { self, children: columnsOf(table) }] as const;
  });
  const language = sql({ dialect: SQLite, schema: Object.fromEntries(tables), upperCaseKeywords: true });
  return [
    language,
    language.language.data.of({ autocomplete: (context: CompletionContext) => bareNames(schema, context) }),
    autocompletion({ icons: false }),
    history(),
    bracketMatching(),
    placeholder('SELECT * FROM sites ORDER BY live_bytes DESC LIMIT 10'),
    // Ctrl-Enter is left to the console.
    keymap.of([
      { key: 'Mod-Enter', run: () => true },
      { key: 'Tab', run: acceptCompletion },
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.lineWrapping,
    EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange(state.doc.toString())),
  ];
}
