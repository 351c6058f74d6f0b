-- What the heap was made of at its peak.
-- param limit=20: How many rows to show.
-- shares: share
SELECT id AS site, place(function, file, line) AS place, bytes_at_peak,
       -- Not `process`: a merged profile has no peak, which its lack of a timeline turns into an error.
       round(1.0 * bytes_at_peak / (SELECT max(max_live_bytes) FROM timeline), 6) AS share
FROM sites
WHERE kind = 'heap' AND bytes_at_peak > 0
ORDER BY bytes_at_peak DESC, id
LIMIT :limit;
