-- Makes `_tables` and `_columns` describe the merged profile, and drops what it cannot answer.

CREATE TABLE main._tables(name TEXT, doc TEXT, unavailable TEXT);
CREATE TABLE main._columns(table_name TEXT, position INTEGER, name TEXT, type TEXT, doc TEXT);
INSERT INTO main._tables SELECT name, doc, NULL FROM declared._tables;

-- `model` is the table whose columns of the same names have the docs.
CREATE TEMP TABLE descriptions(name TEXT PRIMARY KEY, model TEXT, doc TEXT);
INSERT INTO descriptions VALUES
    ('process', NULL, 'One row, with the totals of `processes`. Its heap figures cover kind = ''heap''.'),
    ('processes', 'process', 'One row per run that was merged. Its heap figures cover kind = ''heap''.'),
    ('process_sites', 'sites', 'One row per process and site that it used, with its own stack and peaks.'),
    ('process_functions', 'functions', 'One row per process and machine function that it ran.'),
    ('process_call_edges', 'call_edges', 'One row per process, caller and callee.'),
    ('process_lines', 'lines', 'One row per process and source line in a machine function that it ran.'),
    ('process_errors', 'errors', 'One row per process and memory error that it had. Needs --collect=errors.'),
    ('process_timeline', 'timeline', 'One row per process and interval of its run, by its own clock.');

INSERT INTO _tables(name)
SELECT name FROM tables UNION SELECT name FROM main.sqlite_schema WHERE type = 'view'
EXCEPT SELECT name FROM _tables;
UPDATE _tables SET doc = d.doc FROM descriptions d WHERE d.name = _tables.name;

-- A view is unavailable for the reason that a table of its is. SQLite can tell its tables only while all exist.
SELECT printf('CREATE TABLE main.%s(%s)', table_name, group_concat(printf('"%w"', name))) AS statement
FROM declared._columns WHERE table_name IN (SELECT name FROM omissions) GROUP BY table_name;
CREATE TEMP TABLE lacks AS SELECT * FROM absences UNION ALL SELECT * FROM omissions;
UPDATE _tables SET unavailable = (
    SELECT reason FROM json_each(tables_read(_tables.name)) item CROSS JOIN lacks ON lacks.name = item.value LIMIT 1);
SELECT printf('DROP %s main."%w"', type, name) AS statement FROM main.sqlite_schema
WHERE name IN (SELECT name FROM _tables WHERE unavailable NOTNULL);

INSERT INTO additions(table_name, name, doc)
SELECT name, id_name, printf('Its id in `%s`.', ltrim(whole, '_')) FROM parts WHERE id_name NOTNULL;

CREATE TEMP TABLE declared_columns AS SELECT table_name, position, name, type, doc FROM declared._columns;
INSERT INTO _columns
SELECT * FROM declared_columns WHERE table_name IN (SELECT name FROM _tables WHERE unavailable NOTNULL);
INSERT INTO _columns
SELECT t.name, c.cid, c.name, coalesce(own.type, model.type, nullif(c.type, '')), coalesce(own.doc, a.doc, model.doc)
FROM _tables t
JOIN pragma_table_info(iif(t.unavailable IS NULL, t.name, NULL), 'main') c
LEFT JOIN descriptions d ON d.name = t.name
LEFT JOIN declared_columns own ON own.table_name = t.name AND own.name = c.name
LEFT JOIN declared_columns model ON model.table_name = d.model AND model.name = c.name
LEFT JOIN additions a ON a.table_name IN (t.name, '_' || t.name) AND a.name = c.name;

WITH notes(table_name, name, note) AS (
    SELECT ltrim(table_name, '_'), name, note FROM columns JOIN rules USING (rule) WHERE note NOTNULL
    UNION ALL
    SELECT table_name, name, (SELECT note FROM rules WHERE rule = 'none') FROM _columns
    WHERE name = 'recycling' OR (table_name GLOB 'heap_*' AND name = 'bytes_at_peak')
    UNION ALL
    VALUES ('threads', 'id', 'Those of later processes count on; see `local_id`.'),
           ('process', 'inherited_instructions', 'Here, only what came from parents that are not merged.'),
           ('notices', 'process_id', 'NULL for a notice about the merging.'))
UPDATE _columns SET doc = doc || ' ' || note
FROM notes
WHERE notes.table_name = _columns.table_name AND notes.name = _columns.name;
