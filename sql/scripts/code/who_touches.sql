-- The lines that read and write the objects of one site.
-- param site=: The site's id. By default, that of `object`, or else the heap site accessed most.
-- param object=: An object's id. It stands for its site, so the site's other objects count too.
-- param limit=20: How many rows to show.
-- empty: There is no such site or object, or nothing accessed it.
WITH chosen AS MATERIALIZED (
    SELECT id, printf(iif(allocs = 1, 'the one object of site %d', 'all of site %d: %,d objects'), id, allocs) AS covers
    FROM _sites
    WHERE id = CASE
        WHEN :site IS NOT NULL THEN :site
        WHEN :object IS NOT NULL THEN (SELECT site_id FROM _object_sites WHERE object_id = :object)
        ELSE (SELECT id FROM sites WHERE kind = 'heap' ORDER BY reads + writes DESC, id LIMIT 1)
    END)
SELECT place(function, file, line) AS place, sum(reads) AS reads, sum(writes) AS writes,
       sum(read_bytes) AS read_bytes, sum(written_bytes) AS written_bytes, (SELECT covers FROM chosen) AS covers
FROM accesses
WHERE site_id = (SELECT id FROM chosen)
GROUP BY function, file, line
ORDER BY sum(reads + writes) DESC, place
LIMIT :limit;
