-- A merged profile has these views in place of those in sql/schema/one_run.sql.

CREATE VIEW _bounded_sites AS SELECT *, sum_peak_bytes AS most_live_bytes FROM _sites;

CREATE VIEW _object_sites AS SELECT object_id, site_id FROM _leaks;

CREATE VIEW _moments(at, live_bytes) AS SELECT 0, 0 WHERE 0;
CREATE VIEW _moment_sites(at, site_id, live_bytes) AS SELECT 0, 0, 0 WHERE 0;

-- These also show the columns that merging adds.
DROP VIEW sites;
CREATE VIEW sites AS SELECT v.*, s.max_peak_bytes, s.sum_peak_bytes FROM _sites_shown v JOIN _sites s USING (id);
DROP VIEW errors;
CREATE VIEW errors AS SELECT v.*, e.process_id FROM _errors_shown v JOIN _errors e USING (id);
DROP VIEW cache_line_users;
CREATE VIEW cache_line_users AS
SELECT *, (SELECT process_id FROM threads WHERE id = thread_id) AS process_id FROM _cache_line_users_shown;
DROP VIEW thread_allocators;
CREATE VIEW thread_allocators AS
SELECT thread_id, allocator, sum(allocs) AS allocs, sum(allocated_bytes) AS allocated_bytes, process_id
FROM _thread_allocators
GROUP BY thread_id, allocator;
DROP VIEW leaks;
CREATE VIEW leaks AS
SELECT l.object_id, l.site_id,
       (SELECT function FROM _site_lines WHERE site_id = l.site_id) AS function,
       (SELECT file FROM _site_lines WHERE site_id = l.site_id) AS file,
       (SELECT line FROM _site_lines WHERE site_id = l.site_id) AS line,
       l.size, l.kind, l.held_by, l.root, l.retained_bytes, l.process_id
FROM _leaks l;

CREATE VIEW process_sites AS
SELECT p.*, s.kind, s.function, s.file, s.line FROM _process_sites p JOIN sites s ON s.id = p.site_id;

CREATE VIEW process_functions AS
SELECT p.*, f.name, f.module FROM _process_functions p JOIN functions f ON f.id = p.function_id;

CREATE VIEW process_call_edges AS
SELECT p.*, caller.name AS caller, callee.name AS callee
FROM _process_call_edges p
JOIN functions caller ON caller.id = p.caller_id
JOIN functions callee ON callee.id = p.callee_id;

CREATE VIEW process_lines AS
SELECT l.process_id, l.function_id, p.function, p.file, p.line, l.instructions, l.reads, l.writes, l.read_bytes,
       l.written_bytes
FROM _process_lines l JOIN _places p ON p.id = l.place_id;

CREATE VIEW process_errors AS
SELECT p.*, e.kind, e.function, e.file, e.line FROM _process_errors p JOIN errors e ON e.id = p.error_id;
