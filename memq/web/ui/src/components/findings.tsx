import { labelled, tag } from './columns';
import type { ColumnSpec } from './columns';
import { Place, SiteLink } from './links';
import { Table } from './table';

const COLUMNS: ColumnSpec[] = [
  tag('kind'),
  labelled('bytes', 'Gain'),
  {
    key: 'message',
    label: 'Evidence and advice',
    layout: 'prose',
    cell: (row) => (
      <>
        {row.function !== null && (row.site_id === null ? <Place row={row} /> : <SiteLink row={row} />)}
        <p>{row.message}</p>
      </>
    ),
  },
];

export function Findings() {
  return (
    <Table
      id="findings"
      title="Findings"
      cost="scan"
      size={5}
      columns={COLUMNS}
      sort="bytes"
      from="SELECT kind, site_id, function, file, line, bytes, message FROM findings"
      empty="Nothing stands out."
    />
  );
}
