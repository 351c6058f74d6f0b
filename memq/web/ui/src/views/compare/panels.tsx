// The changes that other views show. Each is nothing without a baseline.
import { Change } from '../../components/change';
import { column, tag } from '../../components/columns';
import { Facts } from '../../components/facts';
import { Figure } from '../../components/figure';
import { Grid } from '../../components/grid';
import { Prose } from '../../components/notices';
import { Panel } from '../../components/panel';
import { labelOf, unitOf } from '../../core/format';
import { href } from '../../core/route';
import { OneInstant, useQuery, useSession } from '../../core/session';
import { query, sql } from '../../core/sql';
import type { Row } from '../../core/sql';
import { changesSql, FIGURES, placeOf } from './changes';
import { changeColumn, EITHER_SITE } from './columns';

const TOTAL_FIGURES = ['peak_bytes', 'live_bytes', 'allocated_bytes', 'allocs', 'instructions'];

// Of merged runs, the peak is the highest.
const totalIn = (schema: string, figure: string) =>
  figure === 'peak_bytes'
    ? `(SELECT max(peak_bytes) FROM ${schema}processes)`
    : `(SELECT ${figure} FROM ${schema}process)`;

const TOTALS = sql`
  SELECT *, ${TOTAL_FIGURES.map((figure) => `new_${figure} - old_${figure} AS ${figure}_change`).join(',\n')}
  FROM (
    SELECT ${TOTAL_FIGURES.map(
      (figure) =>
        `${totalIn('baseline.', figure)} AS old_${figure},\n${totalIn('', figure)} AS new_${figure}`,
    ).join(',\n')})`;

// `row` has old_F, new_F and F_change for each figure F.
function BeforeAndAfter({ row, figures }: { row: Row; figures: string[] }) {
  const rows = figures.map((figure) => {
    const [before = null, after = null, change = null] = [
      `old_${figure}`,
      `new_${figure}`,
      `${figure}_change`,
    ].map((key) => row[key]);
    return {
      figure,
      before,
      after,
      change,
      share: before && change !== null ? Number(change) / Number(before) : null,
    };
  });
  const unit = ({ figure }: Row) => unitOf(String(figure));
  const columns = [
    column({ key: 'figure', layout: 'wide', cell: ({ figure }) => labelOf(String(figure)) }),
    column({ key: 'before', cell: (each) => <Figure value={each.before} unit={unit(each)} /> }),
    column({ key: 'after', cell: (each) => <Figure value={each.after} unit={unit(each)} /> }),
    column({ key: 'change', cell: (each) => <Change value={each.change} unit={unit(each)} /> }),
    column({ key: 'share', label: 'Relative', cell: ({ share }) => <Change value={share} unit="share" /> }),
  ];
  return <Grid rows={rows} columns={columns} />;
}

export function Totals() {
  return (
    <Panel title="Totals" query={query(TOTALS)}>
      {([row]) => <BeforeAndAfter row={row} figures={TOTAL_FIGURES} />}
    </Panel>
  );
}

// The kinds are those of sql/report/baseline_notices.sql.
const GAPS = sql`
  SELECT DISTINCT message FROM baseline.notices
  WHERE kind IN ('static_binary', 'no_preload', 'heap_unseen', 'recording_cut', 'killed', 'exec', 'children',
                 'children_untraced')`;

export function BaselineNotices() {
  const { rows = [] } = useQuery<{ message: string }>(query(GAPS));
  if (!rows.length) return null;
  return (
    <ul class="notices" aria-label="Notices of the baseline">
      {rows.map(({ message }) => (
        <li key={message}>
          In the baseline: <Prose text={message} />
        </li>
      ))}
    </ul>
  );
}

// In the order of sql/report/changed_sites.sql.
const MOST_CHANGED = sql`
  WITH ${changesSql(['allocated_bytes', 'bytes_at_peak', 'live_bytes', 'allocs'])},
  largest AS (
    SELECT *, max(abs(live_bytes_change), abs(allocated_bytes_change), abs(ifnull(bytes_at_peak_change, 0))) AS weight
    FROM changes WHERE weight OR allocs_change
    ORDER BY weight DESC, abs(allocs_change) DESC, is_new, id LIMIT 6)
  SELECT *, ${placeOf('largest')}
  FROM largest ORDER BY weight DESC, abs(allocs_change) DESC, is_new, id`;

const PRESENCE = column({
  ...tag('presence', 'Status'),
  cell: (row) => row.presence && tag('presence').cell(row),
});

export function OverviewChanges() {
  if (!useSession().status.baseline) return null;
  const compare = <a href={href('compare')}>Compare</a>;
  return (
    <OneInstant.Provider value>
      <Panel title="Changes since the baseline" query={query(TOTALS)} tools={compare}>
        {([row]) => <Facts row={row} columns={TOTAL_FIGURES.map(changeColumn)} />}
      </Panel>
      <BaselineNotices />
      <Panel
        title="Sites that changed most"
        cost="slow"
        query={query(MOST_CHANGED, { kind: 'heap' })}
        empty="No site of the heap has changed."
      >
        {(rows) => <Grid rows={rows} columns={[EITHER_SITE, PRESENCE, ...FIGURES.map(changeColumn)]} />}
      </Panel>
    </OneInstant.Provider>
  );
}

const SITE_FIGURES = [...FIGURES, 'live_objects', 'reads', 'writes'];

const OF_SITE = sql`
  WITH ${changesSql(SITE_FIGURES)}
  SELECT * FROM changes WHERE key = (SELECT key FROM matches WHERE site_id = :id AND NOT is_baseline)`;

function describeMatch({ old_sites, new_sites }: Row): string | null {
  if (!old_sites)
    return `The baseline has no such site.${new_sites === 1 ? '' : ` These are the sums of ${new_sites} new ones that match each other.`}`;
  if (old_sites === 1 && new_sites === 1) return null;
  return `These are sums over sites that match each other: ${old_sites} before and ${new_sites} after.`;
}

export function SiteChanges({ id, kind }: { id: number; kind: string }) {
  if (!useSession().status.baseline) return null;
  return (
    <Panel title="Changes since the baseline" cost="slow" query={query(OF_SITE, { id, kind })}>
      {([row]) => (
        <>
          {describeMatch(row) && <p class="match-note">{describeMatch(row)}</p>}
          <BeforeAndAfter row={row} figures={SITE_FIGURES} />
        </>
      )}
    </Panel>
  );
}
