import type { ComponentChildren } from 'preact';
import { useNumber } from '../core/route';
import { useQuery } from '../core/session';
import { query } from '../core/sql';
import type { Row } from '../core/sql';
import type { ColumnSpec } from './columns';
import { Facts } from './facts';
import { Panel } from './panel';

interface SubjectProps {
  noun: string;
  summary: string; // A query for the one row with the URL's :id.
  facts: ColumnSpec[][] | ((row: Row) => ColumnSpec[][]);
  missing?: string;
  children: (id: number, row: Row) => ComponentChildren;
}

// The head of a page about one thing, and the rest of the page if that thing exists.
export function Subject({ noun, summary, facts, missing, children }: SubjectProps) {
  const id = useNumber('id');
  const found = useQuery(query(summary, { id })).rows?.[0];
  return (
    <>
      <Panel
        title={`${noun} #${id ?? '?'}`}
        query={query(summary, { id })}
        empty={missing ?? `There is no such ${noun.toLowerCase()}.`}
      >
        {([row]) =>
          (typeof facts === 'function' ? facts(row) : facts).map((columns, index) => (
            <Facts key={index} row={row} columns={columns} />
          ))
        }
      </Panel>
      {id !== null && found && children(id, found)}
    </>
  );
}
