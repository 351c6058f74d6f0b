-- Source lines with the most data cache misses; needs --collect=cache.
-- param site=: Only misses on this site's objects.
-- param limit=20: How many rows to show.
SELECT place(function, file, line) AS place, sum(d1_read_misses) AS d1_read_misses,
       sum(d1_write_misses) AS d1_write_misses, sum(ll_misses) AS ll_data_misses
FROM access_misses
WHERE :site IS NULL OR site_id = :site
GROUP BY function, file, line
ORDER BY sum(d1_read_misses + d1_write_misses) DESC, place
LIMIT :limit;
