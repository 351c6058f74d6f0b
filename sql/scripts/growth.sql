-- Sites that grew late in the run, such as a leak or a cache without a limit.
-- param last=0.5: The part of the run to look at, as a fraction of its instructions.
-- param limit=20: How many rows to show.
WITH start(at) AS MATERIALIZED (
    SELECT max(at) FROM timeline WHERE at <= (SELECT instructions FROM process) * (1 - :last)
),
-- The timeline holds only the sites that were large or growing, so a site's figure may be from later on.
earliest AS MATERIALIZED (
    SELECT site_id, min(at) AS at, live_bytes
    FROM site_timeline
    WHERE at >= coalesce((SELECT at FROM start), 0)
    GROUP BY site_id
)
SELECT s.id AS site, place(s.function, s.file, s.line) AS place, s.live_bytes - e.live_bytes AS growth,
       s.live_bytes, s.live_objects, e.at AS since
FROM earliest e
CROSS JOIN sites s ON s.id = e.site_id
WHERE s.live_bytes > e.live_bytes
ORDER BY growth DESC, s.id
LIMIT :limit;
