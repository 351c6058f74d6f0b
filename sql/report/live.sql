-- The live heap, by how it can be reached
SELECT kind, sum(size) AS bytes, count(*) AS objects
FROM leaks
WHERE kind IS NOT NULL
GROUP BY kind
ORDER BY instr('definite indirect possible suppressed reachable', kind);
