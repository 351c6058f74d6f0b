-- `memq merge` adds a column to `errors`, so the rest stand in a view of their own.
-- extends: _errors, _places
CREATE VIEW _errors_shown AS
SELECT e.id, e.kind, e.count, p.function, p.file, p.line, e.stack_id, e.at, e.address, e.size, e.parameter,
       e.thread_id, e.object_id, e.object_size, e.byte_offset, e.site_id, e.free_stack_id, e.origin_kind,
       o.function AS origin_function,  -- TEXT: With the next two, the Place where the undefined bits were born.
       o.file AS origin_file,  -- TEXT: Its file.
       o.line AS origin_line,  -- INTEGER: Its line.
       e.origin_stack_id,
       iif(e.address IS NULL,
           iif(e.kind = 'fishy_size', printf('%,d as %s', e.size, e.parameter), 'a value' || ifnull(' in ' || e.parameter, '')),
       iif(e.size IS NULL, printf('%#x', e.address), printf('%,d byte%s', e.size, iif(e.size = 1, '', 's')))
       || ifnull(' of ' || e.parameter, '')
       || iif(e.object_id IS NULL, ', in no heap block',
              printf(' at offset %,d of a block of %,d from %s', e.byte_offset, e.object_size,
                     (SELECT function || ifnull(':' || line, '') FROM _site_lines WHERE site_id = e.site_id)))
       || iif(e.kind = 'mismatched_free',
              printf(', allocated by %s and freed by %s', (SELECT allocator FROM _sites WHERE id = e.site_id),
                     (SELECT function FROM frames WHERE stack_id = e.stack_id AND depth = 0)), '')
       || ifnull((SELECT ', freed in ' || function || ifnull(':' || line, '') FROM _places WHERE id = e.free_place_id),
                 ''))
       || ifnull(', undefined since its birth on the ' || e.origin_kind || ' in ' || o.function || ifnull(':' || o.line, ''), '')
       AS message  -- TEXT: The access and its block, in words.
FROM _errors e LEFT JOIN _places p ON p.id = e.place_id LEFT JOIN _places o ON o.id = e.origin_place_id;

-- One row per kind of memory error and call stack; needs --collect=errors. All but `count` describes the first
-- occurrence. Its Place is the innermost frame outside the runtime libraries and the tool's --alloc-fn.
-- extends: _errors_shown
CREATE VIEW errors AS SELECT * FROM _errors_shown;
