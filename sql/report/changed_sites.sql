-- Sites that changed most
-- needs: baseline
-- empty: None.
WITH matches AS MATERIALIZED (SELECT * FROM site_matches),
both_runs AS (
    SELECT key, id, 1 AS is_new, bytes_at_peak, live_bytes, allocated_bytes, allocs
    FROM matches CROSS JOIN sites ON id = site_id WHERE NOT is_baseline AND kind = 'heap'
    UNION ALL
    SELECT key, id, 0, -bytes_at_peak, -live_bytes, -allocated_bytes, -allocs
    FROM matches CROSS JOIN baseline.sites ON id = site_id WHERE is_baseline AND kind = 'heap'),
changes AS MATERIALIZED (
    -- max() picks the site that stands for a key: one of this run if there is any, and as in `memq diff`.
    SELECT id, is_new, max(printf('%d%20d%20d%20d', is_new, abs(live_bytes), abs(allocated_bytes), (1 << 62) - id)),
           CASE sum(is_new) WHEN 0 THEN 'gone' WHEN count(*) THEN 'new' END AS status,
           sum(live_bytes) AS live, sum(allocated_bytes) AS allocated, sum(allocs) AS allocations,
           sum(bytes_at_peak) AS peak
    FROM both_runs
    GROUP BY key),
largest AS MATERIALIZED (
    SELECT *, max(abs(live), abs(allocated), abs(ifnull(known_peak, 0))) AS weight
    -- A merged profile has no peak.
    FROM (SELECT changes.*, iif(p.peak_bytes + b.peak_bytes IS NULL, NULL, peak) AS known_peak
          FROM changes, process p, baseline.process b)
    WHERE weight OR allocations
    ORDER BY weight DESC, abs(allocations) DESC, is_new, id
    LIMIT 10)
SELECT known_peak AS at_peak_change_bytes, live AS live_change_bytes, allocated AS allocated_change_bytes,
       allocations AS allocs_change, status, n.id AS site,
       iif(is_new, n.function, o.function) AS function, iif(is_new, n.file, o.file) AS file,
       iif(is_new, n.line, o.line) AS line,
       (SELECT callers FROM _report_callers WHERE site_id = n.id) AS detail
FROM largest l
LEFT JOIN sites n ON is_new AND n.id = l.id
LEFT JOIN baseline.sites o ON NOT is_new AND o.id = l.id
ORDER BY weight DESC, abs(allocations) DESC, is_new, l.id;
