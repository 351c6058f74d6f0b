-- The call stack of a site, innermost frame first.
-- param site=: The site's id. By default, the largest site at the heap's peak, or else the one that allocates most.
-- empty: There is no such site.
SELECT depth, place(function, file, line) AS place, inlined, short_path(module) AS module
FROM frames
WHERE stack_id = (
    SELECT stack_id FROM sites WHERE iif(:site IS NULL, kind = 'heap', id = :site)
    ORDER BY bytes_at_peak DESC, allocated_bytes DESC, id LIMIT 1
)
ORDER BY depth;
