-- Sites where realloc has the most bytes to copy.
-- param limit=20: How many rows to show.
SELECT id AS site, place(function, file, line) AS place, reallocs, realloc_copied_bytes, min_size, max_size
FROM sites
WHERE reallocs > 0
ORDER BY realloc_copied_bytes DESC, id
LIMIT :limit;
