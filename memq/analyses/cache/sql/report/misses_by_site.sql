-- Data that is missed most, by where it was allocated
SELECT d1_misses, 1.0 * d1_misses / sum(d1_misses) OVER () AS share, ll_misses, object_kind AS kind,
       site_id AS site, function, file, line
FROM site_misses
ORDER BY d1_misses DESC, site
LIMIT 10;
