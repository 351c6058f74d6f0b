-- No block is lost.
-- param possible=0: 1 also counts blocks that only a pointer into their middle keeps.

-- rule: no_leaks
SELECT kind, sum(size) AS bytes, count(*) AS objects, site_id AS site, place(function, file, line) AS place
FROM leaks
-- Blocks whose kind is NULL make this an error, unless --allow=leaks_unknown is given.
WHERE kind = 'definite' OR (kind = 'possible' AND :possible)
   -- What only suppressed blocks hold is let go with them.
   OR (kind = 'indirect' AND EXISTS (SELECT 1 FROM leaks WHERE kind = 'definite'))
GROUP BY kind, site_id
ORDER BY bytes DESC, site;
