import { useNumber } from '../core/route';
import { useSession } from '../core/session';
import { sql } from '../core/sql';
import { labelled, text } from './columns';
import { choosing, idColumn, PLACE_SEARCH, placeColumn } from './links';
import { Stack } from './stack';
import { Table } from './table';

// As text, since a value is exact in all its 64 bits, and no amount.
const shown = (value: string) =>
  `iif(typeof(${value}) = 'blob', hex(substr(${value}, 1, 16)) || iif(length(${value}) > 16, '…', ''),
       CAST(${value} AS TEXT))`;

const WRITES = sql`
  SELECT id, at, thread_id, target, function, file, line,
         address - (SELECT address FROM objects WHERE id = :object) AS byte_offset,
         ${shown('old_value')} AS old_value, ${shown('new_value')} AS new_value
  FROM traced_writes WHERE object_id = :object`;

const COLUMNS = [
  choosing(labelled('id', 'Write', 'count'), (row) => ({ write: row.id })),
  text('target'),
  labelled('byte_offset', 'Offset', 'count'),
  text('old_value', 'Old value'),
  text('new_value', 'New value'),
  placeColumn(),
  idColumn('thread_id', 'threads', 'Thread'),
];

// The traced writes to an object, the latest first, and the stack of the one that is chosen.
export function TracedWrites({ object }: { object: number }) {
  const write = useNumber('write');
  if (!useSession().tables.has('traced_writes')) return null;
  return (
    <>
      <Table
        id="writes"
        title="Traced writes"
        params={{ object }}
        sort="id"
        search={['target', ...PLACE_SEARCH]}
        empty="None was recorded for this object."
        columns={COLUMNS}
        chosen={(row) => row.id === write}
        from={WRITES}
      />
      {write !== null && (
        <Stack
          title={`Write #${write}`}
          of="SELECT stack_id FROM traced_writes WHERE id = :write"
          params={{ write }}
        />
      )}
    </>
  );
}
