-- Most allocations
SELECT sum(allocs) AS allocations, sum(temporary_allocs) AS temporary, sum(allocated_bytes) AS bytes,
       function, file, line
FROM sites
WHERE kind = 'heap'
GROUP BY function, file, line
ORDER BY allocations DESC, function, file, line
LIMIT 5;
