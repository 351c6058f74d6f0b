-- Findings
-- empty: None.
-- Footprint and churn take turns for the ten rows. Waste that misses the peak gets what is left. A profile of
-- format 1 lacks the columns that the join then supplies.
--
-- `oversized_type` and `small` call for another type of data, which an interface may forbid. So the first counts half,
-- and the second, which saves only malloc's overhead, is minor. So is growth that misses the peak and takes few calls
-- and under 1% of the run, at ten bytes an instruction: finding the size first would cost more.
WITH ranked AS MATERIALIZED (
    SELECT *, row_number() OVER (PARTITION BY goal ORDER BY is_minor,
                  iif(goal = 'churn' OR kind IN ('leak', 'fragmentation'), bytes, peak_fall_bytes)
                  / iif(kind = 'oversized_type', 2, 1)
                  DESC, bytes DESC, site_id, kind) AS rank
    FROM (SELECT *, kind = 'small' OR kind GLOB '*growth' AND goal IS 'churn' AND count < 100
                                      AND 10 * bytes < (SELECT ifnull(instructions, duration)
                                                        FROM process NATURAL LEFT JOIN (SELECT NULL AS duration))
                                      AS is_minor
          FROM findings NATURAL LEFT JOIN (SELECT NULL AS peak_bytes, NULL AS goal, NULL AS peak_fall_bytes))
    ORDER BY goal = 'footprint' AND kind NOT IN ('leak', 'fragmentation') AND peak_bytes IS 0, rank, goal DESC
    LIMIT 10)
SELECT goal, kind, peak_fall_bytes, bytes, count, site_id AS site, function, file, line,
       message || iif(peak_bytes, printf(' The peak would lose %s (%.1f%%).', human_size(peak_fall_bytes),
                                         100.0 * peak_fall_bytes / (SELECT peak_bytes FROM process)), '')
           || iif(10 * peak_fall_bytes < 9 * peak_bytes,
                  printf(' The change frees %s there, but another moment becomes the peak.', human_size(peak_bytes)),
                  '')
           || ifnull(char(10) || (SELECT callers FROM _report_callers WHERE site_id = ranked.site_id), '') AS detail
FROM ranked
ORDER BY goal DESC, rank;
