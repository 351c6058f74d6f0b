-- Sites that changed most
-- needs: baseline
-- empty: None.
WITH both_runs AS (
    SELECT fingerprint, id AS new_id, NULL AS old_id, bytes_at_peak, live_bytes, allocated_bytes, allocs
    FROM sites WHERE kind = 'heap'
    UNION ALL
    SELECT fingerprint, NULL, id, -bytes_at_peak, -live_bytes, -allocated_bytes, -allocs
    FROM baseline.sites WHERE kind = 'heap'),
changes AS MATERIALIZED (
    SELECT min(new_id) AS new_id, min(old_id) AS old_id, sum(live_bytes) AS live, sum(allocated_bytes) AS allocated,
           sum(allocs) AS allocations,
           iif(count(bytes_at_peak) = count(*), sum(bytes_at_peak), NULL) AS peak,
           max(abs(total(bytes_at_peak)), abs(sum(live_bytes)), abs(sum(allocated_bytes))) AS weight
    FROM both_runs
    GROUP BY fingerprint
    HAVING weight OR allocations
    ORDER BY weight DESC, abs(allocations) DESC, fingerprint
    LIMIT 10)
SELECT peak AS peak_change_bytes, live AS live_change_bytes, allocated AS allocated_change_bytes,
       allocations AS allocs_change,
       CASE WHEN old_id IS NULL THEN 'new' WHEN new_id IS NULL THEN 'gone' END AS status,
       iif(new_id, n.function, o.function) AS function, iif(new_id, n.file, o.file) AS file,
       iif(new_id, n.line, o.line) AS line,
       (SELECT callers FROM _report_callers WHERE site_id = new_id) AS detail
FROM changes
LEFT JOIN sites n ON n.id = new_id
LEFT JOIN baseline.sites o ON o.id = old_id
ORDER BY weight DESC, abs(allocations) DESC, new_id, old_id;
