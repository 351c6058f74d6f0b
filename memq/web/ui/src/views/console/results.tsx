import { useEffect, useState } from 'preact/hooks';
import type { Query, Result, Rows, Value } from '../../backend/backend';
import { Age } from '../../components/age';
import { Frame, Loading, Message, Problem } from '../../components/panel';
import { exact } from '../../core/format';
import { href } from '../../core/route';
import { failureOf } from '../../core/scheduler';
import { useSession } from '../../core/session';
import { toCell } from '../../core/sql';
import { Download } from './download';

const MOST_ROWS = 1000;

// The columns whose ids lead to a page.
const PAGES = new Map(
  ['site', 'object', 'loop'].flatMap((view) => [
    [view, view],
    [`${view}_id`, view],
  ]),
);

function Datum({ value, column }: { value: Value; column: string }) {
  const cell = toCell(value);
  if (cell === null) return <td class="faint">NULL</td>;
  if (typeof cell === 'string') return <td class="verbatim">{cell}</td>;
  const view = PAGES.get(column);
  return <td>{view ? <a href={href(view, { id: cell })}>{String(cell)}</a> : String(cell)}</td>;
}

// Columns go by position, since two can have one name.
function Sheet({ columns, rows }: Rows) {
  const isText = (index: number) => rows.some((row) => typeof row[index] === 'string');
  return (
    <div class="scroller sheet" tabIndex={0}>
      <table class="grid">
        <thead>
          <tr>
            {columns.map((name, index) => (
              <th key={index} scope="col" class={isText(index) ? 'text' : undefined}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, position) => (
            <tr key={position}>
              {row.map((value, index) => (
                <Datum key={index} value={value} column={columns[index] ?? ''} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function count({ rows, truncated }: Rows): string {
  const figure = exact(rows.length, 'count');
  return truncated
    ? `The first ${figure} rows. The CSV has them all.`
    : `${figure} ${rows.length === 1 ? 'row' : 'rows'}`;
}

// Runs its query once. It is never refreshed, since nothing is known of its cost.
export function Results({ asked }: { asked: Query }) {
  const { backend, status } = useSession();
  const [askedLiveAt] = useState(() => status.live && performance.now());
  const [result, setResult] = useState<Result>();
  const [abort] = useState(() => new AbortController());
  const blank = !asked.sql.trim();
  useEffect(() => {
    if (blank) return;
    backend.query([{ ...asked, max_rows: MOST_ROWS }], abort.signal).then(
      ([answer]) => setResult(answer),
      (error) =>
        setResult({
          error: abort.signal.aborted ? { kind: 'unavailable', message: 'Cancelled.' } : failureOf(error),
        }),
    );
    return () => abort.abort();
  }, [backend, asked, abort, blank]);

  if (blank)
    return (
      <Frame title="Result">
        <Message>Write a query or pick a script, then press Ctrl-Enter.</Message>
      </Frame>
    );
  if (!result)
    return (
      <Frame title="Result" busy tools={<button onClick={() => abort.abort()}>Cancel</button>}>
        <Loading />
      </Frame>
    );
  if ('error' in result)
    return (
      <Frame title="Result">
        <Problem error={result.error} />
      </Frame>
    );
  const download = <Download asked={asked} onFailure={(error) => setResult({ error })} />;
  return (
    <Frame
      title="Result"
      note={
        <>
          {count(result)} {askedLiveAt && <Age since={() => askedLiveAt} least={3} />}
        </>
      }
      tools={download}
    >
      <Sheet {...result} />
    </Frame>
  );
}
