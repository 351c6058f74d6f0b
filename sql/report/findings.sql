-- Findings
-- empty: None.
-- Footprint and churn take turns for the ten rows. Waste that misses the peak gets what is left. A profile of
-- format 1 has neither `peak_bytes` nor `goal`, which the join then supplies.
WITH ranked AS MATERIALIZED (
    SELECT *, row_number() OVER (PARTITION BY goal ORDER BY
                  iif(goal = 'churn' OR kind = 'leak', bytes, peak_bytes) DESC, bytes DESC, site_id, kind) AS rank
    FROM findings NATURAL LEFT JOIN (SELECT NULL AS peak_bytes, NULL AS goal)
    ORDER BY goal = 'footprint' AND kind <> 'leak' AND peak_bytes IS 0, rank, goal DESC
    LIMIT 10)
SELECT goal, kind, peak_bytes, bytes, count, site_id AS site, function, file, line,
       message || iif(peak_bytes, printf(' The peak would lose %s (%.1f%%).', human_size(peak_bytes),
                                         100.0 * peak_bytes / (SELECT peak_bytes FROM process)), '')
           || ifnull(char(10) || (SELECT callers FROM _report_callers WHERE site_id = ranked.site_id), '') AS detail
FROM ranked
ORDER BY goal DESC, rank;
