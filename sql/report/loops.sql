-- Costliest loops, and whether they carried a value through memory in this run
SELECT 1.0 * l.total_instructions / p.instructions AS share, l.id AS loop, l.entries, l.iterations, l.carried,
       l.function, l.file, l.line
FROM loops l, process p
ORDER BY l.total_instructions DESC, l.id
LIMIT 10;
