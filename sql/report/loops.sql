-- Costliest loops, and whether they carried a value through memory in this run
SELECT 1.0 * l.total_instructions / p.instructions AS share, l.id AS loop_id, l.entries, l.iterations,
       CASE l.carried WHEN 1 THEN 'yes' WHEN 0 THEN 'no' END AS carried,
       l.function, l.file, l.line
FROM loops l, process p
ORDER BY l.total_instructions DESC, l.id
LIMIT 10;
