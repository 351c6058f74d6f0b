-- Sites that grew late in the run, like a leak or a cache, even if freed at exit.
-- param last_percent=50: The part of the run to look at, in percent of its time.
-- param limit=20: How many rows to show.
-- empty: No site grew in that part of the run.
WITH run AS MATERIALIZED (
    SELECT (SELECT max(at) FROM timeline) AS duration, state IN ('running', 'paused') AS goes_on FROM process),
-- Older profiles lack the column, and so have samples of the heap alone.
others AS MATERIALIZED (
    SELECT id, timeline FROM _sites NATURAL LEFT JOIN (SELECT NULL AS timeline) WHERE kind <> 'heap'),
samples AS MATERIALIZED (
    SELECT at, site_id, 1 AS is_heap, live_bytes FROM site_timeline
    UNION ALL
    SELECT CAST(key AS INTEGER), others.id, 0, value FROM others, json_each(timeline)),
intervals AS MATERIALIZED (
    SELECT at, total, at - lag(at, 1, 0) OVER (ORDER BY at) AS length,
           frees > allocs OR total < lag(total, 1, 0) OVER (ORDER BY at) AS shrinks
    FROM timeline JOIN (SELECT at, sum(total) AS total
                        FROM (SELECT at, live_bytes AS total FROM samples UNION ALL SELECT at, 0 FROM timeline)
                        GROUP BY at) USING (at)),
-- The end of a run is its teardown, however long, and a twentieth of other work. An interval is long when
-- nothing was allocated or freed for most of it, so that is other work too.
ending AS MATERIALIZED (
    SELECT at, total
    FROM (SELECT at, total, duration, goes_on,
                 total(iif(shrinks AND length <= max(duration / 32, 32768) AND NOT goes_on, 0, length)) OVER (
                     ORDER BY at ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS work_left
          FROM intervals, run)
    WHERE work_left <= iif(goes_on, 0, duration / 20)),
bounds AS MATERIALIZED (
    SELECT (SELECT min(at) FROM ending) AS finish,
           (SELECT ifnull(max(at), 0) FROM intervals WHERE at <= fullest * (1 - :last_percent / 100.0)) AS start,
           fullest
    FROM (SELECT at AS fullest FROM ending ORDER BY total DESC, at DESC LIMIT 1)),
-- The timeline holds at least the 48 largest sites, so one that it lacks had no more than the last of those.
unlisted AS MATERIALIZED (
    SELECT is_heap, iif(count(*) < 48, 0, (SELECT live_bytes FROM samples, bounds
                                           WHERE at = start AND is_heap = s.is_heap
                                           ORDER BY live_bytes DESC LIMIT 1 OFFSET 47)) AS live_bytes
    FROM samples s, bounds WHERE at = start GROUP BY is_heap),
histories AS MATERIALIZED (
    SELECT site_id, max(iif(at = start, live_bytes, NULL)) AS at_start,
           max(iif(at <= start, live_bytes, 0)) AS most_before,
           max(iif(at >= finish, live_bytes, 0)) AS at_end, sum(is_high AND at > start) AS late_highs,
           count(DISTINCT iif(is_high, 40 * at / fullest, NULL)) AS fortieths_with_highs
    FROM (SELECT *, live_bytes > ifnull(max(live_bytes) OVER (
                        PARTITION BY site_id ORDER BY at
                        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS is_high
          FROM samples), bounds
    GROUP BY site_id),
-- What was freed at the end counts if the site had kept reaching new highs, as a reused buffer does not.
grown AS (
    SELECT id, kind, live_bytes, live_objects, late_highs, before, start,
           max(live_bytes, iif(fortieths_with_highs >= 4 AND at_end > most_before, at_end, 0)) AS held_bytes
    FROM (SELECT s.id, s.kind, s.live_bytes, s.live_objects, h.*, coalesce(h.at_start, u.live_bytes, 0) AS before
          FROM _sites s
          LEFT JOIN histories h ON h.site_id = s.id
          LEFT JOIN unlisted u ON u.is_heap = (s.kind = 'heap')
          WHERE s.allocs > 1 AND (s.kind = 'heap' OR s.id IN (SELECT id FROM others WHERE timeline NOTNULL))), bounds)
SELECT g.id AS site, (SELECT place(function, file, line) FROM sites WHERE id = g.id) AS place,
       held_bytes - before AS growth, live_bytes, live_objects, start AS since, kind, held_bytes
FROM grown g
-- A sample is taken at the next allocation or free, so the last of an early burst can look like a late step.
WHERE growth > 0 AND (late_highs >= 4 OR 500 * growth >= :last_percent * held_bytes)
ORDER BY growth DESC, site
LIMIT :limit;
