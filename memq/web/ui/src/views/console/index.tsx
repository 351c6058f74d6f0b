// The URL holds the query that last ran, so Back goes through the earlier ones.
import { useCallback, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Params, Query, Schema } from '../../backend/backend';
import { Frame, Loading, Problem } from '../../components/panel';
import { consoleHref, useText } from '../../core/route';
import { failureOf } from '../../core/scheduler';
import { useLoaded, useSession } from '../../core/session';
import { parameterNames, parseValue, query, valueText } from '../../core/sql';
import { useEditor } from '../../editor/setup';
import { sqlExtensions } from '../../editor/sql_editor';
import { Reference } from './reference';
import { Results } from './results';

function parseParams(json: string | null): Params {
  try {
    return { ...(JSON.parse(json ?? '{}') as Params) };
  } catch {
    return {}; // The fields under the editor then show that nothing is bound.
  }
}

const mapValues = <A, B>(record: Record<string, A>, change: (value: A) => B) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));

function Workbench({ schema, asked }: { schema: Schema; asked: Query }) {
  const [text, setText] = useState(asked.sql);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [runs, setRuns] = useState(0);
  const { holder, editor } = useEditor(asked.sql, 'SQL', () => sqlExtensions(schema, setText));
  useLayoutEffect(() => {
    if (editor.state.doc.toString() !== asked.sql)
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: asked.sql } });
    setTyped(mapValues(asked.params ?? {}, valueText));
  }, [editor, asked]);

  function run() {
    const target = consoleHref(query(editor.state.doc.toString(), mapValues(typed, parseValue)));
    if (target === consoleHref(asked)) setRuns(runs + 1);
    else location.assign(target);
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement))
      run();
  }
  function insert(name: string) {
    editor.dispatch(editor.state.replaceSelection(name));
    editor.focus();
  }
  const button = (
    <button class="primary" onClick={run} title="Ctrl-Enter">
      Run
    </button>
  );
  return (
    <div class="console">
      <div class="work">
        <Frame title="Query" tools={button}>
          <div onKeyDown={onKeyDown}>
            <div ref={holder} class="editor" />
            <div class="parameters">
              {parameterNames(text).map((name) => (
                <label key={name}>
                  :{name}
                  <input
                    value={Object.hasOwn(typed, name) ? typed[name] : ''}
                    placeholder="NULL"
                    spellcheck={false}
                    onInput={(event) => setTyped({ ...typed, [name]: event.currentTarget.value })}
                  />
                </label>
              ))}
            </div>
          </div>
        </Frame>
        <Results key={`${runs} ${consoleHref(asked)}`} asked={asked} />
      </div>
      <Reference schema={schema} insert={insert} />
    </div>
  );
}

export function Console() {
  const { backend, status } = useSession();
  const hasBaseline = !!status.baseline; // It has tables too.
  const schema = useLoaded(useCallback(() => backend.schema(), [backend, hasBaseline]));
  const [text, json] = [useText('q') ?? '', useText('params')];
  const asked = useMemo(() => query(text, parseParams(json)), [text, json]);
  if (schema.error) return <Problem error={failureOf(schema.error)} />;
  return schema.value ? <Workbench schema={schema.value} asked={asked} /> : <Loading />;
}
