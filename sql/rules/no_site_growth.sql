-- No site allocates more than max_percent=N above what it did in the --baseline.
-- param max_percent=5: How far a site's allocated bytes may grow.
-- param min_bytes=4096: Growth of less than this is let go, at a new site too.

-- rule: no_site_growth
-- Several sites can share a fingerprint, so a join on it would compare each with the others.
WITH both_runs AS (
    SELECT fingerprint, id, function, file, line, 0 AS before, allocated_bytes AS after FROM sites WHERE kind = 'heap'
    UNION ALL
    SELECT fingerprint, NULL, NULL, NULL, NULL, allocated_bytes, 0 FROM baseline.sites WHERE kind = 'heap'),
-- max() picks the site that stands for them.
totals AS (SELECT *, max(after), sum(before) AS baseline, sum(after) AS now FROM both_runs GROUP BY fingerprint)
SELECT baseline, now, percent(now - baseline, baseline) AS growth, id AS site, place(function, file, line) AS place
FROM totals
WHERE now - baseline >= :min_bytes AND 100 * (now - baseline) > :max_percent * baseline
ORDER BY now - baseline DESC, site;
