-- Changes since the baseline
-- needs: baseline
WITH figures(figure, unit, baseline, now) AS (
    SELECT 'peak_bytes', 'bytes', (SELECT max(peak_bytes) FROM baseline.processes),
           (SELECT max(peak_bytes) FROM processes)
    UNION ALL SELECT 'live_bytes', 'bytes', b.live_bytes, p.live_bytes FROM process p, baseline.process b
    UNION ALL SELECT 'allocated_bytes', 'bytes', b.allocated_bytes, p.allocated_bytes
    FROM process p, baseline.process b
    UNION ALL SELECT 'allocs', 'count', b.allocs, p.allocs FROM process p, baseline.process b
    UNION ALL SELECT 'instructions', 'count', b.instructions, p.instructions FROM process p, baseline.process b)
SELECT *, now - baseline AS change, 1.0 * (now - baseline) / baseline AS relative_change_share
FROM figures
WHERE figure <> 'instructions' OR now + baseline NOTNULL;
