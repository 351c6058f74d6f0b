-- A site's stack, in lines as site.sql gives them. What is not the program's own code is faint.
SELECT iif(in_runtime OR in_allocator, 'faint', 'plain'), printf('%4d  ', depth),
       ifnull(place(function, NULL, NULL), '???'),
       ifnull(' (' || coalesce(short_path(file) || ifnull(':' || line, ''),
                               iif(instr(function, short_path(module)), NULL, short_path(module))) || ')', '')
       || iif(inlined, ' inlined', '')
FROM frames
WHERE stack_id = (SELECT stack_id FROM sites WHERE id = :site)
ORDER BY depth
