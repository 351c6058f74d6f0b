-- The block sizes asked for most often.
-- param site=: A site's id. By default, all heap sites.
-- param limit=20: How many rows to show.
SELECT z.min_size, z.max_size, sum(z.allocs) AS allocs, count(*) AS sites
FROM sizes z
JOIN sites s ON s.id = z.site_id
WHERE iif(:site IS NULL, s.kind = 'heap', s.id = :site)
GROUP BY z.min_size, z.max_size
ORDER BY sum(z.allocs) DESC, z.min_size
LIMIT :limit;
