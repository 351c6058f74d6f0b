-- A merged profile has these views in place of those in sql/schema/one_run.sql.

CREATE VIEW _bounded_sites AS SELECT *, sum_peak_bytes AS most_live_bytes FROM _sites;

CREATE VIEW _object_sites AS SELECT object_id, site_id FROM _leaks;

CREATE VIEW _moments(at, live_bytes) AS SELECT 0, 0 WHERE 0;
CREATE VIEW _moment_sites(at, site_id, live_bytes) AS SELECT 0, 0, 0 WHERE 0;

-- The view named after a private table shows that table's added columns too, after its own.
WITH extended AS (
    SELECT v.name, v.sql, instr(v.sql, char(10) || 'FROM ') AS cut, group_concat(a.name, ', ') AS names
    FROM main.sqlite_schema v JOIN additions a ON a.table_name = '_' || v.name
    WHERE v.type = 'view' AND a.doc NOTNULL
    GROUP BY v.name)
SELECT printf('DROP VIEW %s; %s, %s%s', name, substr(sql, 1, cut), names, substr(sql, cut)) AS statement FROM extended;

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
