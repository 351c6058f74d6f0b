-- Variables that are accessed most
SELECT reads, writes, name, kind,
       place(coalesce(function, iif(file IS NULL, NULL, name)), file, line) AS declared
FROM variables
WHERE reads + writes
ORDER BY reads + writes DESC, id
LIMIT 10;
