-- The origin of each error that has one. A block's Place is its site's, which follows a query's --alloc-fn.
CREATE VIEW _error_origins AS
SELECT e.id, p.function, p.file, p.line, e.origin_owner || ifnull('.' || e.origin_field, '') AS name
FROM _errors e
JOIN _places p ON p.id = ifnull((SELECT place_id FROM _site_places WHERE site_id = e.origin_site_id), e.origin_place_id);

-- The parts of `errors.message`. Each is NULL where an error has no such thing.
CREATE VIEW _error_phrases AS
SELECT e.*,
       printf('%,d', e.size) || iif(e.size = 1, ' byte', ' bytes') AS bytes,
       (SELECT printf('a %,d-byte block from %s', e.object_size, function || ifnull(':' || line, ''))
        FROM _site_lines WHERE site_id = e.site_id)
       || ifnull((SELECT ', freed in ' || function || ifnull(':' || line, '') FROM _places WHERE id = e.free_place_id), '')
       AS block,
       (SELECT CASE e.origin_kind
               WHEN 'stack' THEN ifnull(name || ' in ', '') || 'the frame of ' || function
               WHEN 'client' THEN 'a client request in ' || function || ifnull(':' || line, '')
               ELSE coalesce(name || ' in ', 'offset ' || e.origin_offset || ' of ', '')
                    || printf('a %s block from %s', e.origin_kind, function || ifnull(':' || line, '')) END
        FROM _error_origins WHERE id = e.id) AS origin
FROM _errors e;

CREATE VIEW _error_messages AS
SELECT id,
       CASE kind
       WHEN 'invalid_read' THEN printf('%sreads %s at %s', parameter || ' ', bytes, spot)
       WHEN 'invalid_write' THEN printf('%swrites %s at %s', parameter || ' ', bytes, spot)
       WHEN 'use_after_free' THEN printf('%suses %s at %s', parameter || ' ', bytes, spot)
       WHEN 'invalid_free' THEN 'frees a pointer to ' || spot
       WHEN 'double_free' THEN 'again frees ' || block
       WHEN 'mismatched_free' THEN printf('calls %s on %s, made by %s',
                                          (SELECT function FROM frames WHERE stack_id = e.stack_id AND depth = 0), block,
                                          (SELECT allocator FROM _sites WHERE id = e.site_id))
       WHEN 'undefined_branch' THEN 'branches on an undefined value'
       WHEN 'undefined_address' THEN 'forms an address from an undefined value'
       WHEN 'undefined_syscall' THEN iif(address IS NULL, 'passes an undefined value as ' || parameter,
                                         printf('passes %s in %s, at %s', replace(bytes, ' ', ' undefined '), parameter, spot))
       WHEN 'overlap' THEN printf('%s copies over its own source at %s', parameter, spot)
       WHEN 'fishy_size' THEN printf('passes %,d as %s', size, parameter)
       WHEN 'client_check' THEN printf('fails its own check for %s at %s', bytes, spot)
       -- An older profile has other kinds, which a merge keeps.
       ELSE printf('%s at %s', bytes, spot)
       END || ifnull('; origin: ' || origin, '') AS message
FROM (SELECT *, iif(block IS NULL, printf('0x%x, in no heap block', address),
                    printf('offset %,d of %s', byte_offset, block)) AS spot
      FROM _error_phrases) e;

-- `memq merge` adds a column to `errors`, so the rest stand in a view of their own.
-- extends: _errors, _places
CREATE VIEW _errors_shown AS
SELECT e.id, e.kind, e.count, p.function, p.file, p.line, e.stack_id, e.at, e.address, e.size, e.parameter,
       e.thread_id, e.object_id, e.object_size, e.byte_offset, e.site_id, e.free_stack_id, e.origin_kind,
       o.function AS origin_function,  -- TEXT: With the next two, the Place of that allocation or request; for stack,
                                       -- the start of the function whose frame it was.
       o.file AS origin_file,  -- TEXT: Its file.
       o.line AS origin_line,  -- INTEGER: Its line.
       e.origin_stack_id, e.origin_site_id, e.origin_offset,
       o.name AS origin_name,  -- TEXT: The local variable, as `limit` or `config.port`, or a block's type and field, as
                               -- `struct node.next`. Needs --collect=variables.
       (SELECT message FROM _error_messages WHERE id = e.id) AS message  -- TEXT: What the code does, to which block, and
                                                                         -- the origin, in words.
FROM _errors e LEFT JOIN _places p ON p.id = e.place_id LEFT JOIN _error_origins o ON o.id = e.id;

-- One row per kind of memory error and call stack; needs --collect=errors. All but `count` describes the first
-- occurrence. Its Place is the innermost frame outside the runtime libraries and the tool's --alloc-fn.
-- extends: _errors_shown
CREATE VIEW errors AS SELECT * FROM _errors_shown;
