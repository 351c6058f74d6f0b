-- Sites whose objects have the most cache misses; needs --collect=cache.
-- param limit=20: How many rows to show.
-- shares: of_accesses
SELECT m.site_id AS site, m.object_kind AS kind, place(m.function, m.file, m.line) AS place, m.d1_misses,
       round(1.0 * m.d1_misses / a.accesses, 6) AS of_accesses, m.ll_misses
FROM site_misses m
JOIN (SELECT site_id, object_kind, sum(reads + writes) AS accesses FROM accesses GROUP BY 1, 2) a
  ON a.site_id IS m.site_id AND a.object_kind = m.object_kind
ORDER BY m.d1_misses DESC, site
LIMIT :limit;
