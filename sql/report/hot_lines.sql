-- Lines that access memory most
SELECT sum(reads) AS reads, sum(writes) AS writes, function, file, line
FROM lines
GROUP BY function, file, line
ORDER BY sum(reads + writes) DESC, function, file, line
LIMIT 5;
