-- Most allocations
SELECT sum(allocs) AS allocs, sum(temporary_allocs) AS temporary_allocs, sum(allocated_bytes) AS allocated_bytes,
       function, file, line
FROM sites
WHERE kind = 'heap' AND allocs
GROUP BY function, file, line
ORDER BY allocs DESC, function, file, line
LIMIT 5;
