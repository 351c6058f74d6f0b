import { SizeHistogram } from '../charts/histogram';
import { ACCESSES, column, SUMMED_ACCESSES, text } from '../components/columns';
import { Figure } from '../components/figure';
import { BY_PLACE, Place, PLACE_SEARCH, placeColumn } from '../components/links';
import { Stack } from '../components/stack';
import { Subject } from '../components/subject';
import { Table } from '../components/table';
import { href } from '../core/route';
import { useSession } from '../core/session';
import { sql, sumOf } from '../core/sql';
import { SiteChanges } from './compare/panels';
import { ObjectTable } from './objects';
import { ReallocSteps } from './reallocs';

const FIGURES = [
  'allocs',
  'allocated_bytes',
  'peak_bytes',
  'bytes_at_peak',
  'live_bytes',
  'live_objects',
  'temporary_allocs',
  'mean_lifetime',
  'min_size',
  'max_size',
  'reads',
  'writes',
  'unwritten_bytes',
  'unread_bytes',
];

const RESIDENT = ['resident_bytes', 'pinned_bytes'];

const NAMES = [
  column({ key: 'function', label: 'Allocated in', layout: 'wide', cell: (row) => <Place row={row} /> }),
  text('kind'),
  text('allocator'),
  column({
    ...text('type'),
    cell: ({ id, type }) =>
      type ? (
        <a href={href('types', { name: type, site: id })}>{type}</a>
      ) : (
        <Figure value={null} unit="plain" />
      ),
  }),
];

const SUMMARY = sql`
  SELECT id, function, file, line, kind, allocator, type,
         ${FIGURES.join(', ')}, ${RESIDENT.join(', ')}
  FROM sites NATURAL LEFT JOIN (SELECT NULL AS resident_bytes, NULL AS pinned_bytes) WHERE id = :id`;

const MISSES = ['d1_read_misses', 'd1_write_misses', 'll_misses'];

export function Site() {
  const hasMisses = useSession().analyses.has('cache');
  return (
    <Subject
      noun="Site"
      summary={SUMMARY}
      facts={(site) => [NAMES, [...FIGURES, ...RESIDENT.filter((name) => site[name] !== null)]]}
    >
      {(id, { kind }) => (
        <>
          <SiteChanges id={id} kind={String(kind)} />
          <Stack title="Call stack" half of="SELECT stack_id FROM sites WHERE id = :id" params={{ id }} />
          <SizeHistogram
            title="Sizes"
            half
            site={id}
            note="A bar covers the sizes from its label up to twice that."
          />
          <Table
            id="accesses"
            title="Who accesses its objects"
            params={{ id }}
            sort="reads"
            search={PLACE_SEARCH}
            columns={[placeColumn(), ...ACCESSES]}
            empty="Nothing read or wrote them."
            from={sql`
          SELECT function, line, file, function_id, ${SUMMED_ACCESSES}
          FROM accesses WHERE site_id = :id GROUP BY ${BY_PLACE}`}
          />
          {hasMisses && (
            <Table
              id="misses"
              title="Cache misses on its objects"
              params={{ id }}
              sort="d1_read_misses"
              columns={[placeColumn(), ...MISSES]}
              from={sql`
                SELECT function, line, file, function_id, ${MISSES.map(sumOf).join(', ')}
                FROM access_misses WHERE site_id = :id GROUP BY ${BY_PLACE}`}
            />
          )}
          <ObjectTable where="site_id = :id" params={{ id }} />
          <ReallocSteps site={id} />
        </>
      )}
    </Subject>
  );
}
