-- Live heap objects, by how they can be reached
WITH by_site AS (
    SELECT kind, site_id, sum(size) AS bytes, count(*) AS objects FROM leaks GROUP BY kind, site_id
),
by_kind AS (
    SELECT kind, sum(bytes) AS bytes, sum(objects) AS objects, site_id, max(bytes) FROM by_site GROUP BY kind
)
SELECT coalesce(k.kind, 'unknown') AS kind, k.bytes, k.objects,
       place(s.function, s.file, s.line) AS largest_site
FROM by_kind k
JOIN sites s ON s.id = k.site_id
ORDER BY instr('definite indirect possible reachable', k.kind);
