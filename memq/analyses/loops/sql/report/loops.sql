-- Costliest loops, and whether their iterations could have run in parallel
SELECT 1.0 * total_instructions / (SELECT instructions FROM process) AS share, id AS loop, entries, iterations, carried,
       verdict, ifnull(clause, reason) AS detail, function, file, line
-- The join supplies the columns that a profile of format 1 lacks.
FROM loops NATURAL LEFT JOIN (SELECT NULL AS verdict, NULL AS reason, NULL AS clause)
ORDER BY total_instructions DESC, id
LIMIT 10;
