-- No heap block is lost.
-- param possible=0: 1 also counts blocks that only a pointer into their middle keeps.

-- rule: no_leaks
SELECT ifnull(kind, 'unknown') AS kind, sum(size) AS bytes, count(*) AS objects, site_id AS site,
       place(function, file, line) AS place
FROM leaks
WHERE kind IS NULL OR kind IN ('definite', 'indirect') OR (kind = 'possible' AND :possible)
GROUP BY leaks.kind, site_id
ORDER BY bytes DESC, site;
