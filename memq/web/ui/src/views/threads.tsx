import { LineChart } from '../charts/timeline_panels';
import { column, wideText } from '../components/columns';
import { choosing } from '../components/links';
import { Frame, Message } from '../components/panel';
import { Stack } from '../components/stack';
import { Table } from '../components/table';
import { isNative } from '../core/recorder';
import { useNumber } from '../core/route';
import { useQuery } from '../core/session';
import { query, shareOf, sql } from '../core/sql';

const THREAD = column({
  key: 'id',
  label: 'Thread',
  layout: 'wide',
  cell: ({ id, name }) => (
    <>
      <span class="id">#{id}</span> {name}
    </>
  ),
});

const FIGURES = [
  'instructions',
  'share',
  'reads',
  'writes',
  'allocs',
  'allocated_bytes',
  'peak_stack_bytes',
  'started_at',
  'ended_at',
];

function Thread({ id }: { id: number }) {
  const { rows } = useQuery(query('SELECT id FROM threads WHERE id = :id', { id }));
  if (rows?.length === 0)
    return (
      <Frame title={`Thread #${id}`}>
        <Message>There is no such thread.</Message>
      </Frame>
    );
  return (
    <>
      {!isNative() && (
        <Stack
          title={`Deepest stack of thread #${id}`}
          half
          of="SELECT peak_stack_id FROM threads WHERE id = :id"
          params={{ id }}
        />
      )}
      <Table
        id="allocators"
        title={`Allocators of thread #${id}`}
        half
        params={{ id }}
        sort="allocs"
        empty="It allocated nothing."
        columns={[wideText('allocator'), 'allocs', 'allocated_bytes']}
        from="SELECT allocator, allocs, allocated_bytes FROM thread_allocators WHERE thread_id = :id"
      />
    </>
  );
}

export function Threads() {
  const id = useNumber('id') ?? 1;
  return (
    <>
      <Table
        id="threads"
        title="Threads"
        sort="instructions"
        search={['name']}
        chosen={(row) => row.id === id}
        columns={[
          choosing(THREAD, (row) => ({ id: row.id })),
          ...FIGURES.filter((name) => name !== 'share' || !isNative()),
        ]}
        from={sql`
          SELECT id, name, instructions, ${shareOf('instructions', 'instructions')} AS share,
                 reads, writes, allocs, allocated_bytes, peak_stack_bytes, started_at, ended_at
          FROM threads`}
      />
      <Thread id={id} />
      {!isNative() && (
        <LineChart title="Stack in use by all threads" height={180} columns={['stack_bytes']} />
      )}
    </>
  );
}
