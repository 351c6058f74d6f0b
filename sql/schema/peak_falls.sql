-- What the heap's peak would lose by each piece of advice. A change also lowers the other high moments of the run, but
-- only as far as its sites hold memory then, and the highest of those is the new peak.
--
-- Each mention of `advice` costs as much to compile as all of findings.sql, so there are only two.
CREATE VIEW _weighed_advice AS
WITH advice AS MATERIALIZED (
    SELECT *, row_number() OVER () AS id,
           (SELECT sum(bytes_at_peak) FROM _sites WHERE id IN (SELECT value FROM json_each(site_ids))) AS held_at_peak,
           (SELECT sum(bytes_at_peak > 0) FROM _sites WHERE id IN (SELECT value FROM json_each(site_ids))) AS sites
    FROM (SELECT * FROM _advice
          UNION ALL SELECT *, printf('[%d]', site_id), 0 FROM _field_advice
          UNION ALL SELECT *, 0 FROM _content_advice
          UNION ALL SELECT *, NULL, 0 FROM _sharing_advice
          UNION ALL SELECT *, NULL, 0 FROM _pool_advice
          UNION ALL SELECT *, NULL, 0 FROM _fragmentation_advice)),
samples AS MATERIALIZED (SELECT * FROM _moment_sites),
-- A moment lists its 48 largest sites. That bounds what each of the others holds, and what they hold together.
moments AS MATERIALIZED (
    SELECT at, (SELECT peak_bytes FROM process) - live_bytes AS margin, live_bytes - bytes AS unlisted_bytes,
           least_listed
    FROM (SELECT at, sum(live_bytes) AS bytes, ifnull(max(live_bytes) FILTER (WHERE rank = 48), 0) AS least_listed
          FROM (SELECT *, row_number() OVER (PARTITION BY at ORDER BY live_bytes DESC) AS rank FROM samples)
          GROUP BY at)
    JOIN _moments USING (at)),
covered AS MATERIALIZED (
    SELECT DISTINCT a.id, s.id AS site_id, s.bytes_at_peak
    FROM advice a CROSS JOIN json_each(a.site_ids) item CROSS JOIN _sites s ON s.id = item.value
    WHERE a.peak_bytes AND +item.value IN (SELECT site_id FROM samples)),
listed AS MATERIALIZED (
    SELECT id, at, sum(live_bytes) AS bytes, sum(bytes_at_peak) AS bytes_at_peak
    FROM samples JOIN covered USING (site_id)
    GROUP BY id, at),
-- `held` is what the advice's sites hold at a moment. Unlisted ones are taken to hold what they do at the peak.
holdings AS (
    SELECT a.*, m.margin,
           ifnull(l.bytes, 0)
           + min(a.held_at_peak - ifnull(l.bytes_at_peak, 0), m.unlisted_bytes, a.sites * m.least_listed) AS held
    FROM advice a
    LEFT JOIN moments m ON m.margin < a.peak_bytes
    LEFT JOIN listed l ON (l.id, l.at) = (a.id, m.at))
-- The saving goes with what is held. But a container that is reserved takes its final size from the start.
SELECT kind, place_id, site_id, bytes, count, message, peak_bytes,
       max(0, min(peak_bytes, ifnull(
           min(margin + iif(is_reserved AND held < held_at_peak, max(0, peak_bytes - (held_at_peak - held)),
                            CAST(round(1.0 * peak_bytes * held / held_at_peak) AS INTEGER))),
           peak_bytes))) AS peak_fall_bytes
FROM holdings
GROUP BY id;
