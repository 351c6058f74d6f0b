-- What the heap was made of at its peak.
-- param limit=20: How many rows to show.
SELECT id AS site, place(function, file, line) AS place, bytes_at_peak,
       percent(bytes_at_peak, (SELECT peak_bytes FROM process)) AS share
FROM sites
WHERE kind = 'heap' AND bytes_at_peak > 0
ORDER BY bytes_at_peak DESC, id
LIMIT :limit;
