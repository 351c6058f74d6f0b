-- Places that allocate the most heap bytes, over all their call stacks.
-- param limit=20: How many rows to show.
SELECT place(function, file, line) AS place, sum(allocated_bytes) AS allocated_bytes, sum(allocs) AS allocs,
       sum(live_bytes) AS live_bytes, count(*) AS sites
FROM sites
WHERE kind = 'heap'
GROUP BY function, file, line
ORDER BY sum(allocated_bytes) DESC, place
LIMIT :limit;
