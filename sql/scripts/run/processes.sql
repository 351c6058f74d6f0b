-- What each process of a merged profile executed and allocated, and its peak.
-- param limit=20: How many rows to show.
-- shares: share
SELECT id AS process, profile, pid, own_instructions AS instructions,
       round(1.0 * own_instructions / sum(own_instructions) OVER (), 6) AS share,
       allocs - inherited_allocs AS allocs, peak_bytes, live_bytes
FROM (SELECT *, instructions - inherited_instructions AS own_instructions FROM processes)
ORDER BY instructions DESC, allocs DESC, id
LIMIT :limit;
