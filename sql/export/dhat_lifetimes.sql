-- For the sites of dhat.sql: the sum of lifetimes, and bytes and blocks at the site's own peak (m), at the
-- heap's (g) and at the end (e).
WITH live AS MATERIALIZED (
    SELECT site_id, total((SELECT max(at) FROM timeline) - allocated_at) AS ages
    FROM objects
    WHERE kind = 'heap' AND freed_at IS NULL
    GROUP BY site_id
)
SELECT ifnull(mean_lifetime * frees, 0) + ifnull(ages, 0) AS tl, peak_bytes AS mb, peak_objects AS mbk,
       bytes_at_peak AS gb, objects_at_peak AS gbk, live_bytes AS eb, live_objects AS ebk
FROM sites LEFT JOIN live ON site_id = id
WHERE kind = 'heap'
ORDER BY id;

-- The time of the peak, and the lifetime under which the viewer calls a block short-lived.
SELECT ifnull(peak_at, 0) AS tg, 500 AS tuth FROM process;
