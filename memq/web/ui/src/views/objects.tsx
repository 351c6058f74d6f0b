import type { ComponentChildren } from 'preact';
import type { Params } from '../backend/backend';
import { column, tag } from '../components/columns';
import { Select, Toggle } from '../components/controls';
import { idColumn, SiteLink } from '../components/links';
import { Notices } from '../components/notices';
import { Table } from '../components/table';
import { useChoice, useText } from '../core/route';
import { sql } from '../core/sql';
import { SITE_KINDS } from './metrics';

const KINDS = [...SITE_KINDS, 'stack', 'global'] as const;

const COLUMNS = [
  idColumn('id', 'object', 'Object'),
  column({
    key: 'function',
    label: 'Name or site',
    layout: 'wide',
    cell: (row) => (row.name ? <span title={String(row.name)}>{row.name}</span> : <SiteLink row={row} />),
  }),
  tag('state'),
  ...['size', 'unwritten_bytes', 'unread_bytes', 'reads', 'writes', 'lifetime'],
];

export function ObjectTable({
  where,
  ...more
}: {
  where: string;
  params: Params;
  size?: number;
  tools?: ComponentChildren;
}) {
  return (
    <Table
      {...more}
      id="objects"
      title="Objects"
      cost="slow"
      columns={COLUMNS}
      sort="size"
      search={['function', 'name']}
      note={<Notices kinds={['objects_capped']} />}
      from={sql`
        SELECT id, kind, name, site_id, function, file, line, iif(freed_at IS NULL, 'live', 'freed') AS state,
               size, unwritten_bytes, unread_bytes, reads, writes, freed_at - allocated_at AS lifetime
        FROM objects WHERE ${where}`}
    />
  );
}

export function Objects() {
  const kind = useChoice('kind', KINDS);
  const live = useText('live') !== null;
  const tools = (
    <>
      <Toggle name="live">Live only</Toggle>
      <Select name="kind" label="Kind of memory" choices={KINDS} />
    </>
  );
  return (
    <ObjectTable
      where={`kind = :kind${live ? ' AND freed_at IS NULL' : ''}`}
      params={{ kind }}
      size={25}
      tools={tools}
    />
  );
}
