-- Hot functions
SELECT f.instructions, 1.0 * f.instructions / p.instructions AS self_share,
       1.0 * f.total_instructions / p.instructions AS total_share, f.calls, f.name AS function, f.file, f.line
FROM functions f, process p
WHERE f.instructions AND NOT EXISTS (SELECT 1 FROM _accesses LIMIT 0)  -- A native run leaves this out.
ORDER BY f.instructions DESC, f.id
LIMIT 10;
