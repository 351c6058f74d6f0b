-- Variables that are accessed most
SELECT reads, writes, name, kind, iif(file IS NULL, NULL, place(ifnull(function, name), file, line)) AS declared
FROM variables
WHERE reads + writes
ORDER BY reads + writes DESC, id
LIMIT 10;
