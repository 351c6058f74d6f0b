-- Attaches the profile at :path, and refuses it unless this version has declared all that it has.

ATTACH 'file://' || replace(replace(replace(:path, '%', '%25'), '?', '%3f'), '#', '%23') || '?mode=ro' AS input;
BEGIN;

DELETE FROM input_tables;
INSERT INTO input_tables
SELECT name FROM input.sqlite_schema WHERE type = 'table' AND rootpage AND name IN (SELECT name FROM input._tables);

-- No profile's own views are trusted, so a packed one's leaks are read through this version's.
DROP VIEW IF EXISTS temp.input_leaks;
SELECT 'CREATE TEMP VIEW input_leaks AS SELECT * FROM ' || iif(count(*), 'unpacked_leaks', 'input._leaks') AS statement
FROM input.sqlite_schema WHERE type = 'table' AND name = '_packed_objects';
INSERT OR IGNORE INTO input_tables SELECT '_leaks' FROM input.sqlite_schema WHERE name = '_packed_objects';

INSERT OR IGNORE INTO absences
SELECT t.name, iif(is_merged, i.unavailable, i.unavailable || ', in every profile that is merged')
FROM this, input._tables i JOIN tables t ON t.source = i.name
WHERE i.unavailable NOTNULL AND i.name NOT IN (SELECT name FROM omissions);

INSERT OR IGNORE INTO absences
SELECT name, 'a profile that was merged is from an earlier memq, which lacks this table' FROM tables, this
WHERE iif(is_merged, name, source) NOT IN (SELECT name FROM input._tables)
  AND name NOT IN ('_ancestry', '_content_waste');

DELETE FROM input_columns;
INSERT INTO input_columns
SELECT t.name, c.name
FROM input_tables t,
     pragma_table_info(iif(t.name = '_leaks', 'input_leaks', t.name), iif(t.name = '_leaks', 'temp', 'input')) c
WHERE t.name NOT IN ('_tables', '_columns')
  AND t.name NOT IN (SELECT name FROM omissions EXCEPT SELECT source FROM tables);

SELECT printf('this version of memq has no rule for its column %s.%s', table_name, name) AS error
FROM (SELECT * FROM input_columns EXCEPT SELECT table_name, name FROM expected JOIN this USING (is_merged));

DELETE FROM missing_columns;
INSERT INTO missing_columns
SELECT table_name, name FROM expected JOIN this USING (is_merged)
WHERE table_name NOT IN (SELECT name FROM absences) AND (table_name <> '_ancestry' OR table_name IN input_tables)
EXCEPT SELECT * FROM input_columns;

SELECT printf('it lacks the column %s.%s, so it is damaged or from another version of memq', table_name, name) AS error
FROM missing_columns
WHERE (table_name, name) IN (SELECT table_name, name FROM input._columns);
