-- No heap block is lost.
-- param possible=0: 1 also counts blocks that only a pointer into their middle keeps.

-- rule: no_leaks
SELECT kind, sum(size) AS bytes, count(*) AS objects, site_id AS site, place(function, file, line) AS place
FROM leaks
-- Blocks whose kind is NULL make this an error, unless --allow=leaks_unknown is given.
WHERE kind IN ('definite', 'indirect') OR (kind = 'possible' AND :possible)
GROUP BY kind, site_id
ORDER BY bytes DESC, site;
