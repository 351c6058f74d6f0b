-- Sites with the most bytes allocated but never written.
-- param limit=20: How many rows to show.
-- shares: of_allocated
SELECT id AS site, place(function, file, line) AS place, unwritten_bytes,
       round(1.0 * unwritten_bytes / allocated_bytes, 6) AS of_allocated, allocs
FROM sites
WHERE unwritten_bytes > 0 AND NOT EXISTS (SELECT 1 FROM _accesses LIMIT 0)  -- A native run is told that it cannot know.
ORDER BY unwritten_bytes DESC, id
LIMIT :limit;
