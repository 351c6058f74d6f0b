-- For the sites of dhat.sql: the sum of lifetimes, and bytes and blocks at the site's own peak (m), at the
-- heap's (g) and at the end (e). Only bytes are recorded at a peak. The blocks follow when the site's sizes
-- allow one count alone, or when `objects` still has all those bytes; otherwise they are NULL.
WITH
kept AS MATERIALIZED (
    SELECT site_id, total(now - allocated_at) FILTER (WHERE freed_at IS NULL) AS ages,
           total(size * at_peak) AS bytes_at_peak, sum(at_peak) AS blocks_at_peak
    FROM (SELECT o.*, p.instructions AS now,
                 o.allocated_at <= p.peak_at AND ifnull(o.freed_at > p.peak_at, 1) AS at_peak
          FROM process p CROSS JOIN objects o
          WHERE o.kind = 'heap')
    GROUP BY site_id
),
site AS (
    SELECT s.*, k.ages,
           CASE WHEN (s.bytes_at_peak + max_size - 1) / max_size = s.bytes_at_peak / min_size
                THEN s.bytes_at_peak / min_size
                WHEN s.bytes_at_peak = ifnull(k.bytes_at_peak, 0) THEN ifnull(k.blocks_at_peak, 0)
           END AS blocks_at_peak
    FROM sites s LEFT JOIN kept k ON k.site_id = s.id
    WHERE s.kind = 'heap'
)
SELECT ifnull(mean_lifetime * frees, 0) + ifnull(ages, 0) AS tl,
       peak_bytes AS mb,
       CASE WHEN peak_bytes = allocated_bytes AND (min_size > 0 OR allocs = 1) THEN allocs
            WHEN peak_bytes = live_bytes THEN live_objects
            WHEN (peak_bytes + max_size - 1) / max_size = peak_bytes / min_size THEN peak_bytes / min_size
            WHEN peak_bytes = bytes_at_peak THEN blocks_at_peak
       END AS mbk,
       bytes_at_peak AS gb, blocks_at_peak AS gbk, live_bytes AS eb, live_objects AS ebk
FROM site
ORDER BY id;

-- The time of the peak, and the lifetime under which the viewer calls a block short-lived.
SELECT ifnull(peak_at, 0) AS tg, 500 AS tuth FROM process;
