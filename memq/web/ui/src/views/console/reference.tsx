// The tables, scripts and functions, beside the editor.
import { useState } from 'preact/hooks';
import type { Schema, Script } from '../../backend/backend';
import { Prose } from '../../components/notices';
import { labelOf } from '../../core/format';
import { consoleHref } from '../../core/route';
import { useSession } from '../../core/session';
import { query } from '../../core/sql';

const TOPICS = ['tables', 'scripts', 'functions'] as const;

type Insert = (name: string) => void;

function TableEntry({ table, insert }: { table: Schema['tables'][number]; insert: Insert }) {
  return (
    <details>
      <summary class={table.unavailable ? 'faint' : undefined}>
        <code>{table.name}</code>
      </summary>
      <p>
        <Prose text={table.doc} />
      </p>
      {table.unavailable ? (
        <p class="faint">{table.unavailable}</p>
      ) : (
        <p>
          <a href={consoleHref(query(`SELECT * FROM ${table.name} LIMIT 100`))}>Show its first rows</a>
        </p>
      )}
      <dl>
        {table.columns.map(({ name, type, doc }) => (
          <div key={name}>
            <dt>
              <button class="link" onClick={() => insert(name)} title="Insert">
                {name}
              </button>{' '}
              <small>{type}</small>
            </dt>
            <dd>
              <Prose text={doc} />
            </dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

function ScriptEntry({ script }: { script: Script }) {
  const defaults = Object.fromEntries(script.params.map((param) => [param.name, param.default]));
  return (
    <div class="entry">
      <a href={consoleHref(query(script.sql, defaults))}>
        <code>{script.name}</code>
      </a>
      <p>
        <Prose text={script.purpose} />
      </p>
    </div>
  );
}

export function Reference({ schema, insert }: { schema: Schema; insert: Insert }) {
  const { scripts } = useSession();
  const [topic, setTopic] = useState<(typeof TOPICS)[number]>('tables');
  const [term, setTerm] = useState('');
  const has = (...texts: string[]) => texts.some((text) => text.toLowerCase().includes(term.toLowerCase()));
  const entries = {
    tables: schema.tables
      .filter(({ name, doc, columns }) => has(name, doc, ...columns.map((column) => column.name)))
      .map((table) => <TableEntry key={table.name} table={table} insert={insert} />),
    scripts: scripts
      .filter(({ name, purpose }) => has(name, purpose))
      .map((script) => <ScriptEntry key={script.name} script={script} />),
    functions: schema.functions
      .filter(({ name, doc }) => has(name, doc))
      .map(({ name, parameters, doc }) => (
        <div key={name} class="entry">
          <button class="link" onClick={() => insert(name)} title="Insert">
            {name}({parameters})
          </button>
          <p>{doc}</p>
        </div>
      )),
  }[topic];
  return (
    <aside class="panel reference" aria-label="Reference">
      <header>
        <div class="tabs">
          {TOPICS.map((each) => (
            <button key={each} aria-current={each === topic} onClick={() => setTopic(each)}>
              {labelOf(each)}
            </button>
          ))}
        </div>
        <input
          type="search"
          aria-label="Search"
          placeholder="Search"
          value={term}
          onInput={(event) => setTerm(event.currentTarget.value)}
        />
      </header>
      <div class="entries">{entries.length ? entries : <p class="faint">Nothing matches.</p>}</div>
    </aside>
  );
}
