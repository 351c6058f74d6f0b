// The values in a live block, which only a running program has.
import { href } from '../core/route';
import { useSession } from '../core/session';
import { sql } from '../core/sql';
import type { Row } from '../core/sql';
import { column, wideText } from './columns';
import { Table } from './table';

// An array's block names each field after its element.
const VALUES = sql`
  SELECT position, type, target_id,
         iif(max(element) OVER (), '[' || element || ']' || ifnull('.' || field, ''), ifnull(field, 'value')) AS field,
         CASE WHEN is_pointer AND value THEN hex_address(value)
              WHEN typeof(value) = 'blob' THEN lower(hex(value))
              ELSE CAST(value AS TEXT) END AS value
  FROM _object_values WHERE object_id = :object`;

function Value({ value, target_id }: Row) {
  if (value === null) return <span class="faint">unreadable</span>;
  const shown = <code title={String(value)}>{value === '' ? '""' : String(value)}</code>;
  if (target_id === null) return shown;
  return (
    <a href={href('object', { id: target_id })}>
      {shown} → #{target_id}
    </a>
  );
}

const COLUMNS = [
  column({ key: 'position', label: 'Order', layout: 'text', cell: ({ position }) => Number(position) + 1 }),
  wideText('field'),
  column({ key: 'value', layout: 'wide', cell: (row) => <Value {...row} /> }),
  column({
    key: 'type',
    layout: 'wide',
    cell: ({ type }) => <span title={String(type)}>{String(type)}</span>,
  }),
];

export function Fields({ object }: { object: number }) {
  if (!useSession().status.live) return null;
  return (
    <Table
      id="fields"
      title="Fields"
      from={VALUES}
      params={{ object }}
      columns={COLUMNS}
      sort="position"
      search={['field', 'value']}
      size={25}
      empty="It has no element of a known type. Types need debug info, and --collect=variables or MEMQ_TYPE."
      note="As they are now, for up to 100 elements and 256 bytes of each text. A profile does not keep them."
    />
  );
}
