// A titled box that runs a query, and shows its rows or why there are none.
import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import type { Failure, Query } from '../backend/backend';
import { consoleHref } from '../core/route';
import type { Cost } from '../core/scheduler';
import { useQuery, useSession } from '../core/session';
import type { Answer } from '../core/session';
import type { Row } from '../core/sql';
import { Age } from './age';
import { Prose } from './notices';

export interface FrameProps {
  title: string;
  tools?: ComponentChildren; // Controls beside the title.
  note?: ComponentChildren; // How to read it, and what it leaves out.
  half?: boolean; // Shares its row with another, where there is room.
}

export function Frame(props: FrameProps & { query?: Query; busy?: boolean; children: ComponentChildren }) {
  return (
    <section
      class={props.half ? 'panel half' : 'panel'}
      aria-label={props.title}
      aria-busy={props.busy ?? false}
    >
      <header>
        <h2>{props.title}</h2>
        {props.tools}
        {props.query && (
          <a class="sql-link" href={consoleHref(props.query)} title="Open this query in the console">
            SQL
          </a>
        )}
      </header>
      <div class="body">{props.children}</div>
      {props.note && <footer>{props.note}</footer>}
    </section>
  );
}

export const Message = ({ children }: { children: ComponentChildren }) => (
  <div class="message">{children}</div>
);

export function Problem({ error }: { error: Failure }) {
  if (error.kind === 'unavailable')
    return (
      <Message>
        <p class="reason">
          <Prose text={error.message} />
        </p>
      </Message>
    );
  return (
    <div class="message problem" role="alert">
      {error.message}
    </div>
  );
}

export const Loading = () => <div class="message loading">Loading…</div>;

function AskToScan() {
  const { scan } = useSession();
  return (
    <Message>
      <p>This needs a scan for leaks, which holds the program while it reads the whole heap.</p>
      <button onClick={scan}>Scan now</button>
    </Message>
  );
}

export interface PanelProps<T> extends FrameProps {
  query: Query;
  cost?: Cost;
  empty?: ComponentChildren;
  children: (rows: [T, ...T[]], truncated: boolean) => ComponentChildren;
}

function body<T>({ rows, error, withheld, truncated }: Answer<T>, { empty, children }: PanelProps<T>) {
  if (error) return <Problem error={error} />;
  if (withheld) return <AskToScan />;
  if (!rows) return <Loading />;
  return rows.length ? children(rows as [T, ...T[]], truncated) : <Message>{empty ?? 'None.'}</Message>;
}

export function Panel<T = Row>(props: PanelProps<T>) {
  const { running, scan } = useSession();
  const answer = useQuery<T>(props.query, props.cost);
  // Old rows keep the labels and units that they came with, until the new ones arrive.
  const shown = useRef(props);
  if (!answer.loading) shown.current = props;
  const scannedAt = props.cost === 'scan' && running ? answer.at : undefined;
  const tools = (
    <>
      {props.tools}
      {scannedAt !== undefined && (
        <>
          <Age since={() => scannedAt} />
          <button onClick={scan}>Scan again</button>
        </>
      )}
    </>
  );
  return (
    <Frame {...props} tools={tools} busy={answer.loading}>
      {body(answer, shown.current)}
    </Frame>
  );
}
