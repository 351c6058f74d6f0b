-- Sites that grew late in the run, such as a leak or a cache without a limit.
-- param last_percent=50: The part of the run to look at, in percent of its instructions.
-- param limit=20: How many rows to show.
WITH start(at) AS MATERIALIZED (
    SELECT max(at) FROM timeline WHERE at <= (SELECT instructions FROM process) * (1 - :last_percent / 100.0)
),
earlier AS MATERIALIZED (SELECT site_id, live_bytes FROM site_timeline WHERE at = (SELECT at FROM start)),
-- The timeline holds at least the 48 largest sites, so one that it lacks had no more than the last of those.
unlisted(live_bytes) AS MATERIALIZED (
    SELECT ifnull((SELECT live_bytes FROM earlier ORDER BY live_bytes DESC LIMIT 1 OFFSET 47), 0)
)
SELECT s.id AS site, place(s.function, s.file, s.line) AS place,
       s.live_bytes - ifnull(e.live_bytes, unlisted.live_bytes) AS growth,
       s.live_bytes, s.live_objects, ifnull(start.at, 0) AS since
FROM start, unlisted
CROSS JOIN sites s
LEFT JOIN earlier e ON e.site_id = s.id
WHERE s.kind = 'heap' AND growth > 0
ORDER BY growth DESC, s.id
LIMIT :limit;
