-- One row per source line, in a machine function, that missed or branched. Needs --collect=cache.
-- extends: _line_misses, _places
CREATE VIEW line_misses AS
SELECT m.function_id, p.function, p.file, p.line, m.i1_misses, m.d1_read_misses, m.d1_write_misses,
       m.ll_misses, m.ll_data_misses, m.branches, m.mispredicts
FROM _line_misses m JOIN _places p ON p.id = m.place_id;

-- One row per line of the program's own code, in a machine function, whose inlined library code missed on data.
-- `line_misses` has the same misses at the library's lines. Needs --collect=cache.
-- extends: _inlined_misses, _places
CREATE VIEW inlined_misses AS
SELECT m.function_id, p.function, p.file, p.line, m.d1_read_misses, m.d1_write_misses, m.ll_misses
FROM _inlined_misses m JOIN _places p ON p.id = m.place_id;

-- One row per machine function that missed or branched, without its callees. Needs --collect=cache.
-- extends: _line_misses
CREATE VIEW function_misses AS
SELECT m.function_id,
       f.name AS function,  -- TEXT: Its name.
       sum(m.i1_misses) AS i1_misses, sum(m.d1_read_misses) AS d1_read_misses,
       sum(m.d1_write_misses) AS d1_write_misses, sum(m.ll_misses) AS ll_misses,
       sum(m.ll_data_misses) AS ll_data_misses, sum(m.branches) AS branches, sum(m.mispredicts) AS mispredicts
FROM _line_misses m JOIN functions f ON f.id = m.function_id
GROUP BY m.function_id;

-- One row per source line and site on whose objects it missed. Needs --collect=cache.
-- extends: _access_misses, _places
CREATE VIEW access_misses AS
SELECT m.function_id, p.function, p.file, p.line, m.object_kind, m.site_id, m.d1_read_misses,
       m.d1_write_misses, m.ll_misses
FROM _access_misses m JOIN _places p ON p.id = m.place_id;

-- One row per site whose objects were missed, at its Place, and one each for stack, global and other memory.
-- Needs --collect=cache.
-- extends: _access_misses, _places
CREATE VIEW site_misses AS
SELECT m.site_id,
       (SELECT function FROM _site_lines WHERE site_id = m.site_id) AS function,
       (SELECT file FROM _site_lines WHERE site_id = m.site_id) AS file,
       (SELECT line FROM _site_lines WHERE site_id = m.site_id) AS line,
       m.object_kind,
       sum(m.d1_read_misses + m.d1_write_misses) AS d1_misses,  -- INTEGER: Reads and writes that missed D1.
       sum(m.ll_misses) AS ll_misses
FROM _access_misses m
GROUP BY m.site_id, m.object_kind;
