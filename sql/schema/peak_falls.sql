-- What the heap's peak would lose by each piece of advice. A change also lowers the other high moments of the run, but
-- only as far as its sites hold memory then, and the highest of those is the new peak.
CREATE VIEW _weighed_advice AS
WITH advice AS MATERIALIZED (
    SELECT *, row_number() OVER () AS id
    FROM (SELECT * FROM _advice
          UNION ALL SELECT *, printf('[%d]', site_id), 0 FROM _field_advice
          UNION ALL SELECT *, NULL, 0 FROM _sharing_advice)),
covered AS MATERIALIZED (
    SELECT DISTINCT a.id, s.id AS site_id, s.bytes_at_peak
    FROM advice a CROSS JOIN json_each(a.site_ids) item CROSS JOIN _sites s ON s.id = item.value
    WHERE a.peak_bytes),
at_peak AS MATERIALIZED (
    SELECT id, sum(bytes_at_peak > 0) AS sites, sum(bytes_at_peak) AS bytes FROM covered GROUP BY id),
rivals AS MATERIALIZED (
    SELECT at, live_bytes, (SELECT peak_bytes FROM process) - live_bytes AS margin FROM _moments
    WHERE margin < (SELECT max(peak_bytes) FROM advice)),
samples AS MATERIALIZED (SELECT * FROM _moment_sites WHERE at IN (SELECT at FROM rivals)),
-- A moment lists its 48 largest sites. That bounds what each of the others holds, and what they hold together.
moments AS MATERIALIZED (
    SELECT at, margin, r.live_bytes - sum(s.live_bytes) AS unlisted_bytes,
           ifnull(max(s.live_bytes) FILTER (WHERE rank = 48), 0) AS least_listed
    FROM (SELECT *, row_number() OVER (PARTITION BY at ORDER BY live_bytes DESC) AS rank FROM samples) s
    JOIN rivals r USING (at)
    GROUP BY at),
listed AS MATERIALIZED (
    SELECT id, at, sum(live_bytes) AS bytes, sum(bytes_at_peak) AS bytes_at_peak
    FROM samples JOIN covered USING (site_id)
    GROUP BY id, at),
-- `held` is what the advice's sites hold at a moment. Unlisted ones are taken to hold what they do at the peak.
holdings AS (
    SELECT a.id, a.peak_bytes, a.is_reserved, m.margin, p.bytes AS held_at_peak,
           ifnull(l.bytes, 0)
           + min(p.bytes - ifnull(l.bytes_at_peak, 0), m.unlisted_bytes, p.sites * m.least_listed) AS held
    FROM advice a JOIN at_peak p USING (id) CROSS JOIN moments m LEFT JOIN listed l ON (l.id, l.at) = (a.id, m.at)
    WHERE m.margin < a.peak_bytes),
-- The saving goes with what is held. But a container that is reserved takes its final size from the start.
falls AS MATERIALIZED (
    SELECT id, min(margin + iif(is_reserved AND held < held_at_peak, max(0, peak_bytes - (held_at_peak - held)),
                                CAST(round(1.0 * peak_bytes * held / held_at_peak) AS INTEGER))) AS bytes
    FROM holdings
    GROUP BY id)
SELECT a.*, max(0, min(a.peak_bytes, ifnull(f.bytes, a.peak_bytes))) AS peak_fall_bytes
FROM advice a LEFT JOIN falls f USING (id);
