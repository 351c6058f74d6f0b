-- Sites with the most bytes written but never read.
-- param limit=20: How many rows to show.
-- shares: of_allocated
SELECT id AS site, place(function, file, line) AS place, unread_bytes,
       round(1.0 * unread_bytes / allocated_bytes, 6) AS of_allocated, allocs
FROM sites
WHERE unread_bytes > 0 AND NOT EXISTS (SELECT 1 FROM _accesses LIMIT 0)  -- A native run is told that it cannot know.
ORDER BY unread_bytes DESC, id
LIMIT :limit;
