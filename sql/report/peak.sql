-- The heap at its peak
SELECT sum(bytes_at_peak) AS bytes, 1.0 * sum(bytes_at_peak) / (SELECT peak_bytes FROM process) AS share,
       place(function, file, line) AS place
FROM sites
WHERE kind = 'heap' AND bytes_at_peak > 0
GROUP BY function, file, line
ORDER BY bytes DESC, place
LIMIT 10;
