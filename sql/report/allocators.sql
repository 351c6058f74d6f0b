-- Most allocations
SELECT sum(allocs) AS allocations, sum(temporary_allocs) AS temporary, sum(allocated_bytes) AS bytes,
       place(function, file, line) AS place
FROM sites
WHERE kind = 'heap'
GROUP BY function, file, line
ORDER BY allocations DESC, place
LIMIT 10;
