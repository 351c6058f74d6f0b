-- The path that keeps an object alive, up to a global, stack or register.
-- param object=: The object's id. By default, the oldest live object of `site`.
-- param site=: A site's id. By default, the heap site with the most live bytes.
-- empty: That names no live heap object.
WITH RECURSIVE path(step, id, holder, site_id, place, size, root, run) AS (
    SELECT 0, object_id, held_by, site_id, place(function, file, line), size, root, 0
    FROM leaks
    WHERE object_id = coalesce(:object, (
        SELECT min(object_id) FROM leaks
        WHERE site_id = coalesce(
            :site, (SELECT id FROM sites WHERE kind = 'heap' ORDER BY live_bytes DESC, id LIMIT 1))
    ))
    UNION ALL
    SELECT step + 1, l.object_id, l.held_by, l.site_id, place(l.function, l.file, l.line), l.size, l.root,
           run + (l.site_id IS NOT path.site_id)
    FROM path
    CROSS JOIN leaks l ON l.object_id = path.holder
)
-- A run of objects from one site, such as a list's nodes, is one row, named by its first object.
SELECT min(step) AS step, id AS object, site_id AS site, place, size, count(*) AS objects, root
FROM path
GROUP BY run
ORDER BY run;
