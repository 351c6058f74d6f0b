-- What each process of a merged profile executed and allocated, and its peak.
-- param limit=20: How many rows to show.
-- shares: share
SELECT id AS process, profile, pid, instructions,
       round(1.0 * instructions / (SELECT instructions FROM process), 6) AS share,
       allocs, peak_bytes, live_bytes
FROM processes
ORDER BY instructions DESC, id
LIMIT :limit;
