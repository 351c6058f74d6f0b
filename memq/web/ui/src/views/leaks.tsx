import { column, tag, text, wideText } from '../components/columns';
import { CALLERS, CALLERS_COLUMN } from '../components/callers';
import { Tabs } from '../components/controls';
import { Figure } from '../components/figure';
import { Grid } from '../components/grid';
import { Holders } from '../components/holders';
import { idColumn, PLACE_SEARCH, siteColumn, withSite } from '../components/links';
import { useIsUnscanned } from '../components/notices';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { firstPages, here, useChoice, useNumber } from '../core/route';
import { useQuery, useSession } from '../core/session';
import { query, sql } from '../core/sql';

const KINDS = ['all', 'definite', 'indirect', 'possible', 'suppressed', 'reachable'] as const;

const TOTALS = sql`
  SELECT kind, sum(size) AS bytes, count(*) AS objects,
         CASE kind WHEN 'definite' THEN 'Nothing points to them.'
                   WHEN 'indirect' THEN 'Only lost blocks point to them.'
                   WHEN 'possible' THEN 'Only pointers into their middle, or tagged or unaligned ones, lead to them.'
                   WHEN 'suppressed' THEN 'They are lost, and a suppression matches them.'
                   WHEN 'reachable' THEN 'The program can still use and free them.'
                   ELSE 'There was no scan, since the program was killed or replaced.' END AS meaning
  FROM leaks GROUP BY kind ORDER BY kind`;

const OF_KIND = 'SELECT object_id FROM leaks WHERE kind = :kind AND object_id IS NOT NULL';

// Of one kind, they are those that no block of that kind holds.
const retainers = (isOfKind: boolean) => sql`
  SELECT object_id, site_id, function, file, line, kind, root, size, retained_bytes
  FROM leaks WHERE object_id IS NOT NULL AND retained_bytes IS NOT NULL
    AND ${isOfKind ? `kind = :kind AND (held_by IS NULL OR held_by NOT IN (${OF_KIND}))` : 'held_by IS NULL'}`;

// The largest block of the worst kind. An HTML report leaves out the ids of some.
const WORST = sql`
  SELECT object_id FROM leaks WHERE object_id IS NOT NULL AND (:kind = 'all' OR kind = :kind)
  ORDER BY kind, size DESC, object_id LIMIT 1`;

const PATH = column({
  ...text('object_id', 'Path'),
  cell: ({ object_id: object }) =>
    object === null ? <Figure value={null} unit="plain" /> : <a href={here({ object })}>Show</a>,
});

function Details() {
  const unscanned = useIsUnscanned();
  const kind = useChoice('kind', KINDS);
  const worst = useQuery<{ object_id: number }>(query(WORST, { kind }), 'scan').rows?.[0]?.object_id;
  const object = useNumber('object') ?? worst;
  return (
    <>
      <Table
        id="sites"
        title="By site"
        empty={unscanned ? 'Unknown, since there was no scan.' : undefined}
        cost="scan"
        params={{ kind }}
        sort="bytes"
        search={PLACE_SEARCH}
        tools={<Tabs name="kind" label="Kind" choices={KINDS} resets={{ ...firstPages(), object: null }} />}
        chosen={(row) => row.object_id === object}
        columns={[siteColumn(), CALLERS_COLUMN, tag('kind'), 'bytes', 'objects', PATH]}
        select={`*,\n${CALLERS} AS callers`}
        from={withSite(sql`
          SELECT site_id, (SELECT stack_id FROM sites WHERE id = site_id) AS stack_id, kind, sum(size) AS bytes, count(*) AS objects,
                 object_id, max(iif(object_id, size, NULL)) AS its_size
          FROM leaks${kind === 'all' ? '' : ' WHERE kind = :kind'} GROUP BY site_id, kind`)}
      />
      {object !== undefined && <Holders object={object} />}
      <Table
        id="retainers"
        title="Blocks that keep the most alive"
        cost="scan"
        sort="retained_bytes"
        params={{ kind }}
        from={retainers(kind !== 'all')}
        empty={unscanned ? 'Unknown, since there was no scan.' : 'None is known.'}
        columns={[
          idColumn('object_id', 'object', 'Object'),
          siteColumn(),
          tag('kind'),
          wideText('root'),
          'size',
          'retained_bytes',
        ]}
      />
    </>
  );
}

export function Leaks() {
  const { mayScan, running } = useSession();
  return (
    <>
      <Panel
        title="Live blocks"
        cost="scan"
        query={query(TOTALS)}
        empty="Every heap block was freed."
        note={
          running &&
          mayScan &&
          'These are not refreshed. Sorting or paging scans again, so pause the program for a steady picture.'
        }
      >
        {(rows) => (
          <Grid rows={rows} bar="bytes" columns={[tag('kind'), wideText('meaning'), 'bytes', 'objects']} />
        )}
      </Panel>
      {mayScan && <Details />}
    </>
  );
}
