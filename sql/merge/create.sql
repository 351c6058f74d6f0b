-- Creates the result's tables. The first profile's catalog gives their columns' order, types and docs.

CREATE TABLE main._tables(name TEXT, doc TEXT, unavailable TEXT);
CREATE TABLE main._columns(table_name TEXT, position INTEGER, name TEXT, type TEXT, doc TEXT);
INSERT INTO main._tables SELECT name, doc, NULL FROM input._tables;
INSERT INTO main._columns SELECT table_name, position, name, type, doc FROM input._columns;
INSERT INTO main._columns
SELECT table_name, NULL, name, type, doc FROM late_columns JOIN missing_columns USING (table_name, name);

WITH definitions AS MATERIALIZED (
    SELECT c.table_name,
           c.name || CASE WHEN c.rule = 'id' THEN ' INTEGER PRIMARY KEY'
                          WHEN c.name IN ('profile', 'layout', 'build_id') OR known.type = 'TEXT' THEN ' TEXT'
                          WHEN known.type = 'REAL' THEN ' REAL'
                          ELSE ' INTEGER' END AS definition
    FROM columns c
    JOIN tables t ON t.name = c.table_name
    LEFT JOIN main._columns known ON known.table_name = t.source AND known.name = c.source
    ORDER BY t.rowid, c.rule <> 'id', t.whole NOTNULL AND c.name = 'process_id' DESC, known.position NULLS LAST,
             c.rowid)
SELECT printf('CREATE TABLE main.%s (%s)', table_name, group_concat(definition, ', ')) AS statement
FROM definitions
GROUP BY table_name;

-- A table with no key has one row.
SELECT printf('CREATE UNIQUE INDEX main.merging%s ON %s (%s)', suffix, name, ifnull(indexed_keys, '0')) AS statement
FROM clauses
WHERE is_merged AND kind = 'summed';
CREATE INDEX main.merging_objects ON _process_errors (object_id);
CREATE INDEX main.merging_runs ON _ancestry (run_id) WHERE forks_back = 0;
