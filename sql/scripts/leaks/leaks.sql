-- Heap objects that the program can no longer reach, by site.
-- param kind=definite,indirect: Any of definite, indirect, possible, suppressed and reachable.
-- param limit=20: How many rows to show.
-- choices kind: definite, indirect, possible, suppressed, reachable
-- empty: No block is of that kind.
SELECT site_id AS site, place(function, file, line) AS place, kind, sum(size) AS bytes, count(*) AS objects
FROM leaks
-- The kind is NULL when there was no scan: showing no row would say that nothing leaked.
WHERE kind IS NULL OR instr(:kind, kind)
GROUP BY site_id, kind
ORDER BY bytes DESC, site_id
LIMIT :limit;
