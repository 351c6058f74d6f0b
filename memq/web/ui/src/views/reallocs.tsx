import { labelled } from '../components/columns';
import { PLACE_SEARCH, siteColumn, withSite } from '../components/links';
import { Notices } from '../components/notices';
import { Table } from '../components/table';
import { sql } from '../core/sql';

// Of one site, or of all.
export function ReallocSteps({ site }: { site?: number }) {
  const steps = 'SELECT site_id, old_size, new_size, count FROM realloc_sizes';
  return (
    <Table
      id="steps"
      title="Reallocs, from size to size"
      params={{ site: site ?? null }}
      sort="count"
      columns={[siteColumn(), 'old_size', 'new_size', 'count']}
      empty="No block was resized."
      from={withSite(site === undefined ? steps : `${steps} WHERE site_id = :site`)}
      note={<Notices kinds={['realloc_sizes_capped']} />}
    />
  );
}

export function Reallocs() {
  return (
    <>
      <Table
        id="sites"
        title="Sites that realloc"
        sort="realloc_copied_bytes"
        search={PLACE_SEARCH}
        empty="No block was resized."
        columns={[siteColumn(), 'realloc_copied_bytes', 'reallocs', 'min_size', 'max_size']}
        from={sql`
          SELECT id AS site_id, function, file, line, realloc_copied_bytes, reallocs, min_size, max_size
          FROM sites WHERE reallocs > 0`}
      />
      <ReallocSteps />
      <Table
        id="regrown"
        title="Containers that regrow"
        sort="container_copied_bytes"
        search={PLACE_SEARCH}
        columns={[
          siteColumn(),
          labelled('container_copied_bytes', 'Copied'),
          'container_growths',
          'min_size',
          'max_size',
        ]}
        from={sql`
          SELECT id AS site_id, function, file, line, container_copied_bytes, container_growths, min_size, max_size
          FROM sites WHERE container_growths > 0`}
        note="Blocks that were freed just after being copied to a larger one of the same site, as a vector’s are."
      />
    </>
  );
}
