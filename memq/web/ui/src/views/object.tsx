import { COLOURINGS, stateName } from '../charts/byte_cells';
import { ByteMap, useColouring } from '../charts/byte_map';
import { column, labelled, text } from '../components/columns';
import { Fields } from '../components/fields';
import { Holders } from '../components/holders';
import { idColumn, siteColumn } from '../components/links';
import { Stack } from '../components/stack';
import { Subject } from '../components/subject';
import { Table } from '../components/table';
import { TracedWrites } from '../components/traced_writes';
import { here } from '../core/route';
import { sql } from '../core/sql';

// The join supplies the columns that a profile of format 1 lacks.
const SUMMARY = sql`
  SELECT site_id, function, file, line, kind, name, hex_address(address) AS address, thread_id, previous_id,
         size, unwritten_bytes, unread_bytes, untouched_bytes, reads, writes, allocated_at, freed_at,
         undefined_bytes, partly_defined_bytes, resident_bytes
  FROM objects NATURAL LEFT JOIN (SELECT NULL AS undefined_bytes, NULL AS partly_defined_bytes, NULL AS resident_bytes)
  WHERE id = :id`;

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
  'allocated_at',
  'freed_at',
];

const OPTIONAL = ['undefined_bytes', 'partly_defined_bytes', 'resident_bytes'];

const BITS = column({
  key: 'defined_bits',
  layout: 'text',
  cell: (row) => <code>{Number(row.defined_bits).toString(2).padStart(8, '0')}</code>,
});

function Runs({ id, hasBits }: { id: number; hasBits: boolean }) {
  const colouring = useColouring(hasBits);
  const showsBits = colouring === COLOURINGS.definedness;
  const run = column({
    key: 'state',
    layout: 'wide',
    cell: ({ state, byte_offset, stop }) => (
      <a href={here({ from: byte_offset, to: stop })}>
        <i class="swatch" data-state={String(state)} /> {stateName(colouring, String(state))}
      </a>
    ),
  });
  return (
    <Table
      id="runs"
      title="Runs of bytes"
      half
      params={{ id }}
      sort="size"
      empty="They were not kept."
      columns={[run, ...(showsBits ? [BITS] : []), labelled('byte_offset', 'Offset', 'count'), 'size']}
      from={sql`
        SELECT *, byte_offset + size AS stop,
               ${colouring.stateOfRun} AS state
        FROM shadow WHERE object_id = :id`}
    />
  );
}

export function ObjectPage() {
  return (
    <Subject
      noun="Object"
      summary={SUMMARY}
      facts={(object) => [NAMES, [...FIGURES, ...OPTIONAL.filter((name) => object[name] !== null)]]}
      missing="There is no such object, or it has no row (see --keep-freed)."
    >
      {(id, object) => (
        <>
          {(object.kind === 'heap' || object.kind === 'pool') && object.freed_at === null && (
            <Fields object={id} />
          )}
          <TracedWrites object={id} />
          {object.untouched_bytes !== null && object.size !== 0 && (
            <>
              <ByteMap id={id} size={Number(object.size)} hasBits={object.undefined_bytes !== null} />
              <Runs id={id} hasBits={object.undefined_bytes !== null} />
            </>
          )}
          {object.site_id !== null && (
            <Stack
              title="Allocated by"
              half
              of="SELECT stack_id FROM sites WHERE id = :site"
              params={{ site: Number(object.site_id) }}
              note="The site’s page shows who accesses its objects."
            />
          )}
          {object.kind === 'heap' && object.freed_at === null && <Holders object={id} />}
        </>
      )}
    </Subject>
  );
}
