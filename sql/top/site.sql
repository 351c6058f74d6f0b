-- The lines that head a site's page. Like holders.sql and stack.sql, it gives a line's style, lead, name and tail.
WITH site AS MATERIALIZED (
    SELECT kind, function, file, line, allocator, type, allocs, allocated_bytes, min_size, max_size
    FROM sites WHERE id = :site)
SELECT 'heading', printf('Site %d: ', :site), place(function, NULL, NULL),
       ' (' || short_path(file) || ifnull(':' || line, '') || ')'
FROM site
UNION ALL
SELECT 'plain',
       printf('  %,d %s allocation%s of %s', allocs, kind, iif(allocs = 1, '', 's'), human_size(min_size))
       || iif(max_size > min_size, ' to ' || human_size(max_size), ''),
       ifnull(' by ' || place(allocator, NULL, NULL), '') || ifnull(', for ' || place(type, NULL, NULL), ''), NULL
FROM site
