-- Memory use is at most max_percent=N above that of the --baseline.
-- param max_percent=5: How far each may grow: peak, live bytes, bytes allocated, allocations, peak of the mappings.

-- rule: no_growth
WITH figures(figure, baseline, now) AS (
    SELECT 'peak_bytes', (SELECT max(peak_bytes) FROM baseline.processes), (SELECT max(peak_bytes) FROM processes)
    UNION ALL SELECT 'live_bytes', b.live_bytes, p.live_bytes FROM baseline.process b, process p
    UNION ALL SELECT 'allocated_bytes', b.allocated_bytes, p.allocated_bytes FROM baseline.process b, process p
    UNION ALL SELECT 'allocs', b.allocs, p.allocs FROM baseline.process b, process p
    -- Older profiles have only what was mapped at the end, and both sides must give the same figure.
    UNION ALL SELECT iif(b.peak + p.peak ISNULL, 'mapped_bytes', 'peak_mapped_bytes'),
                     iif(b.peak + p.peak ISNULL, b.at_end, b.peak), iif(b.peak + p.peak ISNULL, p.at_end, p.peak)
    FROM (SELECT max(peak_mapped_bytes) AS peak, max(mapped_bytes) AS at_end
          FROM baseline.processes NATURAL LEFT JOIN (SELECT NULL AS peak_mapped_bytes)) b,
         (SELECT max(peak_mapped_bytes) AS peak, max(mapped_bytes) AS at_end
          FROM processes NATURAL LEFT JOIN (SELECT NULL AS peak_mapped_bytes)) p)
SELECT *, percent(now - baseline, baseline) AS growth
FROM figures
WHERE 100 * (now - baseline) > :max_percent * baseline
  -- What libc maps for itself varies with the locale.
  AND (figure NOT GLOB '*mapped_bytes' OR now - baseline >= 1048576);
