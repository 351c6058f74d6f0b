-- Lines that access memory most
SELECT sum(reads) AS reads, sum(writes) AS writes, place(function, file, line) AS place
FROM lines
GROUP BY function, file, line
ORDER BY sum(reads + writes) DESC, place
LIMIT 10;
