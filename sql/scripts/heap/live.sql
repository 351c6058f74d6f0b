-- What the heap is made of now, or was at the end.
-- param limit=20: How many rows to show.
-- shares: share
SELECT id AS site, place(function, file, line) AS place, live_bytes, live_objects,
       round(1.0 * live_bytes / (SELECT live_bytes FROM process), 6) AS share
FROM sites
WHERE kind = 'heap' AND live_objects > 0
ORDER BY live_bytes DESC, id
LIMIT :limit;
