-- The variables that are accessed most. Needs --collect=variables.
-- param limit=20: How many rows to show.
SELECT name, kind, type, reads, writes,
       iif(file IS NULL, module, place(ifnull(function, name), file, line)) AS declared
FROM variables
WHERE reads + writes
ORDER BY reads + writes DESC, id
LIMIT :limit;
