-- The lines with which `memq run` ends; no section of the report. The user waits for them on every run.
-- param most_sites=50000: Findings weigh every site, so a larger profile leaves them to the report.
-- param most_objects=100000: The same for leaks, which weigh every live object.
SELECT printf('%s; %,d allocations of %s; peak heap %s; %s live at the end',
              iif(instructions ISNULL, printf('%.3f seconds', duration / 1e9), printf('%,d instructions', instructions)),
              allocs, human_size(allocated_bytes), human_size(peak_bytes), human_size(live_bytes))
       || ifnull('; peak resident ' || human_size(peak_resident_bytes), '')
FROM process
UNION ALL
-- Nearly every profile caps `shadow`, and many cap `contexts`, which changes none of these figures.
SELECT printf('notice: %s', message) FROM notices WHERE kind NOT IN ('shadow_capped', 'contexts_capped')
UNION ALL
-- Footprint and churn take turns. Advice that would hardly lower the peak is left to the report, and so is what
-- findings.sql calls minor. The ranking is explained there.
SELECT * FROM (
    SELECT printf('%s in %s: %s', kind, place(function, file, line), message)
           || iif(goal = 'footprint' AND peak_fall_bytes,
                  printf(' The peak would lose %s.', human_size(peak_fall_bytes)), '')
    FROM (SELECT *, row_number() OVER (PARTITION BY goal ORDER BY
                        iif(goal = 'churn' OR kind IN ('leak', 'fragmentation'), bytes, peak_fall_bytes)
                        / iif(kind = 'oversized_type', 2, 1) DESC, site_id, kind) AS rank
          FROM findings
          WHERE iif(goal = 'churn',
                    NOT (kind = 'small'
                         OR kind GLOB '*growth' AND count < 100 AND 10 * bytes < (SELECT duration FROM process)),
                    kind IN ('leak', 'fragmentation') OR 100 * peak_fall_bytes > (SELECT peak_bytes FROM process)
                    OR kind = 'pool' AND 10 * bytes > (SELECT peak_bytes FROM process))
          ORDER BY rank, goal DESC
          LIMIT iif((SELECT count(*) FROM sites) <= :most_sites
                    AND (SELECT live_objects FROM process) <= :most_objects, 3, 0))
    ORDER BY goal DESC, rank
);
