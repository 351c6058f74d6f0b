// The memory behind some code. `where` picks the code by its Place.
import type { Params } from '../backend/backend';
import { sql } from '../core/sql';
import { siteColumn, withSite } from './links';
import { Table } from './table';

interface CodeProps {
  where: string;
  params: Params;
}

// `from` has the rows of `accesses` that count.
export function TouchedMemory({ from, params }: { from: string; params: Params }) {
  return (
    <Table
      id="touched"
      title="Memory that it accesses"
      half
      params={params}
      sort="reads"
      columns={[siteColumn('Site or kind'), 'reads', 'writes']}
      from={withSite(sql`
        SELECT site_id, object_kind, sum(reads) AS reads, sum(writes) AS writes
        FROM ${from} GROUP BY site_id, object_kind`)}
    />
  );
}

export function SitesThrough({ where, params }: CodeProps) {
  return (
    <Table
      id="through"
      title="Stacks that allocate through it"
      half
      cost="slow"
      params={params}
      sort="allocated_bytes"
      columns={[siteColumn(), 'allocated_bytes', 'allocs']}
      from={sql`
        SELECT id AS site_id, function, file, line, allocated_bytes, allocs FROM sites
        WHERE kind = 'heap' AND stack_id IN (SELECT stack_id FROM frames WHERE ${where})`}
    />
  );
}
