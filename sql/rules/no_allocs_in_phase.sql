-- The phase that phase=NAME names ran, and allocated nothing.
-- param phase=steady: As MEMQ_PHASE names it, or a GLOB pattern.

-- rule: no_allocs_in_phase
WITH matching AS (SELECT * FROM phases WHERE name = :phase OR name GLOB :phase)
SELECT name AS phase, 'allocated' AS problem, sum(allocs) AS allocs, sum(allocated_bytes) AS bytes
FROM matching
GROUP BY name
HAVING sum(allocs) > 0
UNION ALL
SELECT :phase, 'never ran', NULL, NULL WHERE NOT EXISTS (SELECT 1 FROM matching);
