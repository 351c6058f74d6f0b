-- No site allocates more than max_percent=N above what it did in the --baseline.
-- param max_percent=5: How far a site's allocated bytes may grow.
-- param min_bytes=4096: Growth of less than this is let go, at a new site too.

-- rule: no_site_growth
-- Several sites can share a key, so a join on it would compare each with the others.
WITH matches AS MATERIALIZED (SELECT * FROM site_matches),
both_runs AS (
    SELECT key, kind, id, function, file, line, 0 AS before, allocated_bytes AS after
    FROM sites JOIN matches ON id = site_id AND NOT is_baseline
    UNION ALL
    SELECT key, kind, NULL, NULL, NULL, NULL, allocated_bytes, 0
    FROM baseline.sites JOIN matches ON id = site_id AND is_baseline),
-- max() picks the site that stands for them.
totals AS (SELECT *, max(after), sum(before) AS baseline, sum(after) AS now FROM both_runs GROUP BY key, kind)
SELECT baseline, now, percent(now - baseline, baseline) AS growth, id AS site, place(function, file, line) AS place
FROM totals
WHERE now - baseline >= :min_bytes AND 100 * (now - baseline) > :max_percent * baseline
  -- What libc maps for itself varies with the locale.
  AND (kind <> 'mmap' OR now - baseline >= 1048576)
ORDER BY now - baseline DESC, site;
