-- Source lines that access memory most often.
-- param function=*: Only functions whose names match this GLOB pattern.
-- param limit=20: How many rows to show.
SELECT place(function, file, line) AS place, sum(reads) AS reads, sum(writes) AS writes,
       sum(instructions) AS instructions
FROM lines
WHERE function GLOB :function
GROUP BY function, file, line
ORDER BY sum(reads + writes) DESC, place
LIMIT :limit;
