// The URL holds the query that last ran, so Back goes through the earlier ones.
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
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

// What was typed and not run, by the address at which it was left.
const drafts = new Map<string, { sql: string; typed: Record<string, string> }>();

function Workbench({ schema, asked }: { schema: Schema; asked: Query }) {
  const [text, setText] = useState(asked.sql);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const latestTyped = useRef(typed);
  latestTyped.current = typed;
  const ran = useRef<string | undefined>(undefined);
  const [runs, setRuns] = useState(0);
  const { holder, editor } = useEditor(asked.sql, 'SQL', () => sqlExtensions(schema, setText));
  const address = consoleHref(asked);
  useLayoutEffect(() => {
    const draft = drafts.get(address) ?? { sql: asked.sql, typed: mapValues(asked.params ?? {}, valueText) };
    if (editor.state.doc.toString() !== draft.sql)
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: draft.sql } });
    setTyped(draft.typed);
    return () => {
      const left = { sql: editor.state.doc.toString(), typed: latestTyped.current };
      // What was run has an address of its own.
      if (consoleHref(query(left.sql, mapValues(left.typed, parseValue))) === ran.current)
        drafts.delete(address);
      else drafts.set(address, left);
      ran.current = undefined;
    };
  }, [editor, asked, address]);

  function run() {
    const target = consoleHref(query(editor.state.doc.toString(), mapValues(typed, parseValue)));
    if (target === address) setRuns(runs + 1);
    else location.assign((ran.current = target));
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
        <Results key={`${runs} ${address}`} asked={asked} />
      </div>
      <Reference schema={schema} insert={insert} />
    </div>
  );
}

export function Console() {
  const { backend, status } = useSession();
  const hasBaseline = !!status.baseline;
  // eslint-disable-next-line react-hooks/exhaustive-deps -- A mark adds tables to the schema.
  const schema = useLoaded(useCallback(() => backend.schema(), [backend, hasBaseline]));
  const [text, json] = [useText('q') ?? '', useText('params')];
  const asked = useMemo(() => query(text, parseParams(json)), [text, json]);
  if (schema.error) return <Problem error={failureOf(schema.error)} />;
  return schema.value ? <Workbench schema={schema.value} asked={asked} /> : <Loading />;
}
