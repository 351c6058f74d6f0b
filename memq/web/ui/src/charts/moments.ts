// The moments of a run that can be picked: the end of each interval, and the peak within it.
import { useSession } from '../core/session';
import { sql } from '../core/sql';

const FIGURES = 'live_objects, mapped_bytes, stack_bytes';
const INTERVAL = `seconds, live_bytes, max_live_bytes, ${FIGURES}, allocs, frees`;

const moments = (more: string, moreOfPeak: string) => sql`
  moments AS (
    SELECT at, ${INTERVAL}${more} FROM timeline
    UNION ALL SELECT at, NULL, live_bytes, live_bytes, ${FIGURES}, NULL, NULL${moreOfPeak} FROM timeline_peaks),
  moment_sites AS NOT MATERIALIZED (SELECT * FROM site_timeline UNION ALL SELECT * FROM site_timeline_peaks)`;

// Format 1 knows only the run's peak. Its rows, but for the last, leave out what happened at their own time.
const TRUE_AT = 'at - (at < (SELECT instructions FROM process)) AS at';
const MOMENTS_OF_FORMAT_1 = sql`
  peak AS (SELECT peak_at AS at, peak_bytes FROM process WHERE peak_at NOT IN (SELECT ${TRUE_AT} FROM timeline)),
  moments AS (
    SELECT ${TRUE_AT}, ${INTERVAL} FROM timeline
    UNION ALL SELECT at, NULL, peak_bytes, peak_bytes,
                     (SELECT sum(objects_at_peak) FROM _sites WHERE kind = 'heap'), NULL, NULL, NULL, NULL FROM peak),
  moment_sites AS (
    SELECT ${TRUE_AT}, site_id, live_bytes FROM site_timeline
    UNION ALL SELECT at, id, bytes_at_peak FROM peak, _sites WHERE kind = 'heap' AND bytes_at_peak > 0)`;

// For a WITH clause: `moments`, with the columns of `timeline`, and `moment_sites`, with those of `site_timeline`.
export function useMoments() {
  const { tables } = useSession();
  if (tables.has('resident')) return moments(', resident_bytes', ', NULL');
  return tables.has('timeline_peaks') ? moments('', '') : MOMENTS_OF_FORMAT_1;
}
