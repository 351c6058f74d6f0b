-- Heap use is at most max_percent=N above that of the --baseline.
-- param max_percent=5: How far the peak, the live bytes, the bytes allocated and the allocations may each grow.

-- rule: no_growth
WITH figures(figure, baseline, now) AS (
    SELECT 'peak_bytes', (SELECT max(peak_bytes) FROM baseline.processes), (SELECT max(peak_bytes) FROM processes)
    UNION ALL SELECT 'live_bytes', b.live_bytes, p.live_bytes FROM baseline.process b, process p
    UNION ALL SELECT 'allocated_bytes', b.allocated_bytes, p.allocated_bytes FROM baseline.process b, process p
    UNION ALL SELECT 'allocs', b.allocs, p.allocs FROM baseline.process b, process p)
SELECT *, percent(now - baseline, baseline) AS growth
FROM figures
WHERE 100 * (now - baseline) > :max_percent * baseline;
