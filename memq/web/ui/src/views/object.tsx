import { STATE_OF_RUN } from '../charts/byte_cells';
import { ByteMap, STATE_NAMES } from '../charts/byte_map';
import { column, labelled, text } from '../components/columns';
import { Facts } from '../components/facts';
import { Holders } from '../components/holders';
import { idColumn, siteColumn } from '../components/links';
import { Panel } from '../components/panel';
import { Stack } from '../components/stack';
import { Table } from '../components/table';
import { here, useNumber } from '../core/route';
import { useQuery } from '../core/session';
import { query, sql } from '../core/sql';

const SUMMARY = sql`
  SELECT site_id, function, file, line, kind, name, hex_address(address) AS address, thread_id, previous_id,
         size, unwritten_bytes, unread_bytes, untouched_bytes, reads, writes, allocated_at, freed_at
  FROM objects WHERE id = :id`;

const NAMES = [
  siteColumn(),
  text('kind'),
  text('name'),
  text('address'),
  idColumn('thread_id', 'threads', 'Thread'),
  idColumn('previous_id', 'object', 'Resized from'),
];
const FIGURES = [
  'size',
  'unwritten_bytes',
  'unread_bytes',
  'untouched_bytes',
  'reads',
  'writes',
  labelled('allocated_at', 'Allocated at'),
  'freed_at',
];

const RUN = column({
  key: 'state',
  layout: 'wide',
  cell: ({ state, byte_offset, stop }) => (
    <a href={here({ from: byte_offset, to: stop })}>
      <i class="swatch" data-state={String(state)} /> {STATE_NAMES[String(state)]}
    </a>
  ),
});

export function ObjectPage() {
  const id = useNumber('id') ?? -1;
  const summary = query(SUMMARY, { id });
  const object = useQuery<{ kind: string; size: number; site_id: number | null; freed_at: number | null }>(
    summary,
  ).rows?.[0];
  const hasStates = object?.kind === 'heap' || object?.kind === 'pool';
  return (
    <>
      <Panel
        title={`Object #${id}`}
        query={summary}
        empty="There is no such object, or it was freed and no longer has a row (see --keep-freed)."
      >
        {([row]) => (
          <>
            <Facts row={row} columns={NAMES} />
            <Facts row={row} columns={FIGURES} />
          </>
        )}
      </Panel>
      {hasStates && object.size > 0 && (
        <>
          <ByteMap id={id} size={object.size} />
          <Table
            id="runs"
            title="Runs of bytes"
            half
            params={{ id }}
            sort="size"
            empty="They were not kept."
            columns={[RUN, labelled('byte_offset', 'Offset', 'count'), 'size']}
            from={sql`
              SELECT byte_offset, size, byte_offset + size AS stop,
                     ${STATE_OF_RUN} AS state
              FROM shadow WHERE object_id = :id`}
          />
        </>
      )}
      {object && object.site_id !== null && (
        <Stack
          title="Allocated by"
          half
          of="SELECT stack_id FROM sites WHERE id = :site"
          params={{ site: object.site_id }}
          note="Who accesses it is counted for the whole site."
        />
      )}
      {object?.kind === 'heap' && object.freed_at === null && <Holders object={id} />}
    </>
  );
}
