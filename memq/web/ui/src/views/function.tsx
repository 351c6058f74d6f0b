// A function by name. Several machine functions can share one, and an inlined function has none.
import { ACCESSES, column, SUMMED_ACCESSES } from '../components/columns';
import { Facts } from '../components/facts';
import { functionColumn, moduleColumn, placeColumn, SourceLink } from '../components/links';
import { Loading, Panel } from '../components/panel';
import { SitesThrough, TouchedMemory } from '../components/memory';
import { Table } from '../components/table';
import { here, useNumber, useText } from '../core/route';
import { useQuery } from '../core/session';
import { query, sql } from '../core/sql';

const FIGURES = ['instructions', 'total_instructions', 'calls', ...ACCESSES];

const NAMESAKES = sql`
  SELECT id, signature, module, file, line, ${FIGURES.join(', ')}
  FROM functions WHERE name = :name
  ORDER BY id IS :id DESC, total_instructions DESC, id`;

const NAMES = [
  column({ key: 'signature', layout: 'wide' }),
  column({
    key: 'file',
    label: 'Declared at',
    layout: 'text',
    cell: (row) => (row.file ? <SourceLink file={row.file} line={row.line} /> : 'No debug info'),
  }),
  moduleColumn(),
];

function Calls({ id, title, side, other }: { id: number; title: string; side: string; other: string }) {
  return (
    <Table
      id={other}
      title={title}
      half
      params={{ id }}
      sort="total_instructions"
      columns={[
        functionColumn(other, `${other}_id`),
        'calls',
        { key: 'total_instructions', label: 'Instructions' },
      ]}
      from={`SELECT ${other}_id, ${other}, calls, total_instructions FROM call_edges WHERE ${side}_id = :id`}
    />
  );
}

export function FunctionPage() {
  const name = useText('name') ?? '';
  const namesakes = query(NAMESAKES, { name, id: useNumber('id') });
  const { rows, loading } = useQuery<{ id: number }>(namesakes);
  if (loading) return <Loading />;
  const id = rows?.[0]?.id ?? null;
  const where = id === null ? 'function = :name' : 'function_id = :id';
  return (
    <>
      <Panel
        title={name}
        query={namesakes}
        empty="No machine function of this name ran. If it was inlined, its lines are below."
      >
        {([row, ...others]) => (
          <>
            <Facts row={row} columns={NAMES} />
            <Facts row={row} columns={FIGURES} />
            {others.length > 0 && (
              <p class="namesakes">
                Others of this name:
                {others.map((other) => (
                  <a key={other.id} href={here({ id: other.id })} title={String(other.signature)}>
                    #{other.id}
                  </a>
                ))}
              </p>
            )}
          </>
        )}
      </Panel>
      {id !== null && <Calls id={id} title="Callers" side="callee" other="caller" />}
      {id !== null && <Calls id={id} title="Callees" side="caller" other="callee" />}
      <Table
        id="lines"
        title="Its lines"
        params={{ id, name }}
        sort="instructions"
        columns={[placeColumn(), 'instructions', ...ACCESSES]}
        from={sql`
          SELECT function, line, file, sum(instructions) AS instructions,
                 ${SUMMED_ACCESSES}
          FROM lines WHERE ${where} GROUP BY function, file, line`}
      />
      <TouchedMemory where={where} params={{ id, name }} />
      <SitesThrough where="function = :name" params={{ name }} />
    </>
  );
}
