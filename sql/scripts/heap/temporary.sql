-- Sites whose blocks are freed before the next allocation.
-- param limit=20: How many rows to show.
-- shares: of_allocs
SELECT id AS site, place(function, file, line) AS place, temporary_allocs,
       round(1.0 * temporary_allocs / allocs, 6) AS of_allocs, max_size,
       CAST(mean_lifetime AS INTEGER) AS mean_lifetime
FROM sites
WHERE temporary_allocs > 0
ORDER BY temporary_allocs DESC, id
LIMIT :limit;
