// The SQL that sets the sites of the profile against those of its baseline, matched as `memq diff` does it.
import { sql } from '../../core/sql';

export const FIGURES = ['bytes_at_peak', 'live_bytes', 'allocated_bytes', 'allocs'];

// A merged profile has no peak.
const HAVE_PEAKS = '(SELECT p.peak_bytes + b.peak_bytes NOTNULL FROM process p, baseline.process b)';

// A side with no site has 0; one whose sites lack the figure has NULL.
const sumOfSide = (figure: string, side: string) => `sum(iif(${side}, ${figure}, 0))`;

function change(figure: string): string {
  const sum = `iif(count(${figure}) = count(*), sum(iif(is_new, ${figure}, -${figure})), NULL)`;
  return figure === 'bytes_at_peak' ? `iif(${HAVE_PEAKS}, ${sum}, NULL)` : sum;
}

const STANDING = "printf('%20d%20d%20d', live_bytes, allocated_bytes, (1 << 62) - id)";

// Defines `changes`, with a row for each group of matching sites of the :kind, and for each figure F the columns
// old_F, new_F and F_change. The site `id` stands for its group, as in `memq diff`: it is of this run if
// `is_new`, and else of the baseline.
export const changesSql = (figures: string[]) => sql`
  matches AS MATERIALIZED (SELECT * FROM site_matches),
  both_runs AS (
    SELECT key, id, 1 AS is_new, ${STANDING} AS standing, ${figures.join(', ')}
    FROM matches CROSS JOIN sites ON id = site_id WHERE NOT is_baseline AND kind = :kind
    UNION ALL
    SELECT key, id, 0, ${STANDING}, ${figures.join(', ')}
    FROM matches CROSS JOIN baseline.sites ON id = site_id WHERE is_baseline AND kind = :kind),
  changes AS MATERIALIZED (
    SELECT key, id, is_new, max(is_new || standing) AS standing,
           sum(is_new) AS new_sites, sum(NOT is_new) AS old_sites,
           CASE sum(is_new) WHEN 0 THEN 'gone' WHEN count(*) THEN 'new' END AS presence,
           ${figures
             .map(
               (figure) =>
                 `${sumOfSide(figure, 'NOT is_new')} AS old_${figure}, ${sumOfSide(figure, 'is_new')} AS new_${figure},\n${change(figure)} AS ${figure}_change`,
             )
             .join(',\n')}
    FROM both_runs GROUP BY key)`;

// An expression on a site `s` and the frames of its profile, for a row of `changes` named `row`.
export const ofEitherSite = (row: string, expression: (frames: string) => string) => sql`
  iif(${row}.is_new, (SELECT ${expression('frames')} FROM sites s WHERE s.id = ${row}.id),
      (SELECT ${expression('baseline.frames')} FROM baseline.sites s WHERE s.id = ${row}.id))`;

export const placeOf = (row: string) =>
  ['function', 'file', 'line'].map((name) => `${ofEitherSite(row, () => name)} AS ${name}`).join(',\n');
