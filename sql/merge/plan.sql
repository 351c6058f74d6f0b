-- Writes the statements that add one profile, attached as `input`, to the totals in `main`.

SELECT printf('%s.%s has no rule for merging in its declaration, or refers to no table with ids', table_name, name)
           AS error
FROM columns
WHERE rule IS NULL OR rule NOT IN (SELECT rule FROM rules)
   OR target NOT IN (SELECT table_name FROM columns WHERE rule = 'id');

INSERT INTO tables(name, kind, source, whole) SELECT name, 'kept', whole, whole FROM parts;
INSERT INTO columns
SELECT p.name, iif(rule = 'id', p.id_name, c.name), c.type, 'copy', iif(rule = 'id', p.whole, target), c.name,
       'i.' || c.name
FROM parts p
CROSS JOIN columns c ON c.table_name = p.whole
CROSS JOIN declared._columns d ON d.table_name = c.table_name AND d.name = c.name
WHERE iif(rule = 'key', p.id_name IS NULL, d.doc NOTNULL AND rule NOT IN ('label', 'any'))
ORDER BY p.rowid, c.rowid;

INSERT INTO additions
SELECT name, 'process_id', 'copy', '1', 'The process, in `processes`.', 'processes', 'INTEGER' FROM tables
WHERE kind = 'kept' AND name <> 'processes';
INSERT INTO columns SELECT table_name, name, type, rule, target, NULL, value FROM additions;

-- A table comes after those whose ids it holds. The ids of a kept table only move by an offset, which is known first.
WITH RECURSIVE needs AS MATERIALIZED (
    SELECT DISTINCT table_name, target FROM columns JOIN tables t ON t.name = target
    WHERE kind <> 'kept' AND target <> table_name),
chains(name, length) AS (
    SELECT name, 0 FROM tables
    UNION
    SELECT table_name, length + 1 FROM chains JOIN needs ON target = name WHERE length < (SELECT count(*) FROM tables))
UPDATE tables SET turn = longest FROM (SELECT name, max(length) AS longest FROM chains GROUP BY name) c
WHERE c.name = tables.name;
SELECT 'tables refer to each other in a circle, as ' || name AS error FROM tables
WHERE turn = (SELECT count(*) FROM tables);

-- Each column's value for the result, once for a profile of one run and once for a merged one.
CREATE TEMP TABLE expressions AS
WITH linked AS (
    SELECT c.rowid AS position, c.table_name, c.name, c.type, c.rule, is_merged,
           iif(is_merged, 'i.' || c.name, c.value) AS value, iif(c.rule = 'id', c.table_name, c.target) AS target
    FROM columns c, (SELECT 0 AS is_merged UNION ALL SELECT 1))
SELECT l.*,
       CASE WHEN t.kind IS NULL THEN value
            WHEN t.kind = 'kept' THEN printf('%s + (SELECT last_id FROM last_ids WHERE name = %Q)', value, target)
            ELSE printf(iif(type = 'TEXT',
                            '(SELECT json_group_array((SELECT new FROM new_ids%s WHERE old = value)) FROM json_each(%s))',
                            '(SELECT new FROM new_ids%s WHERE old = %s)'),
                        iif(target GLOB '_*', '', '_') || target, value)
       END AS expression
FROM linked l LEFT JOIN tables t ON t.name = l.target
ORDER BY l.position;

-- In `rows`, and so in the statements below, %s stands for the table that is read.
CREATE TEMP TABLE clauses AS
SELECT t.turn, t.name, t.kind, e.is_merged, iif(e.is_merged, t.name, t.source) AS source,
       iif(t.name GLOB '_*', '', '_') || t.name AS suffix,
       -- A profile of one run has no table of types, which are the same if their names and layouts are.
       -- The concatenation makes plain text of it, as a stored layout is; SQLite 3.37 would keep it JSON.
       iif(t.name = '_types' AND NOT e.is_merged,
           '(SELECT type_id AS id, json_group_array(json_array(type, field, field_type, byte_offset, size,
                                                               bit_offset, bit_size)) || '''' AS layout
             FROM %s GROUP BY type_id)',
           '%s') AS rows,
       max(e.name) FILTER (WHERE rule = 'id') AS id,
       group_concat(e.name, ', ') AS names,
       group_concat(expression, ', ') AS expressions,
       group_concat(expression, ', ') FILTER (WHERE rule = 'key') AS key_expressions,
       group_concat('i.' || e.name, ', ') FILTER (WHERE rule IN ('key', 'trait') AND kind = 'summed') AS sort_keys,
       -- A unique index holds NULLs to be different.
       group_concat(printf('ifnull(%s, x'''')', e.name), ', ') FILTER (WHERE rule IN ('key', 'trait')) AS indexed_keys,
       group_concat(e.name || ' = ' || replace(combined, '$', e.name), ', ') FILTER (WHERE kind <> 'kept') AS updates
FROM tables t JOIN expressions e ON e.table_name = t.name JOIN rules USING (rule)
GROUP BY t.name, e.is_merged;

CREATE TEMP TABLE incoming(old INTEGER PRIMARY KEY, key TEXT);
CREATE TEMP TABLE last_ids(name TEXT PRIMARY KEY, last_id INTEGER);
SELECT printf('CREATE TEMP TABLE keys%s(id INTEGER PRIMARY KEY, key TEXT UNIQUE);
               CREATE TEMP TABLE new_ids%s(old INTEGER PRIMARY KEY, new INTEGER)', suffix, suffix) AS statement
FROM clauses
WHERE is_merged AND kind IN ('interned', 'matched');

-- Run in this order, the three fill a table's `new_ids`.
CREATE TEMP TABLE matchings AS
SELECT name, is_merged,
       printf('DELETE FROM incoming;
               INSERT INTO incoming SELECT id, key%s FROM (SELECT i.%s AS id, json_array(%s) AS key FROM %s i);',
              iif(kind = 'matched', ' || row_number() OVER (PARTITION BY key ORDER BY id)', ''),
              id, key_expressions, rows) AS read_keys,
       printf('INSERT OR IGNORE INTO keys%s(key) SELECT key FROM incoming ORDER BY old;', suffix) AS add_keys,
       printf('DELETE FROM new_ids%s; INSERT INTO new_ids%s SELECT old, id FROM incoming CROSS JOIN keys%s USING (key);',
              suffix, suffix, suffix) AS find_ids
FROM clauses
WHERE kind IN ('interned', 'matched');

CREATE TEMP TABLE steps AS
SELECT turn, name, is_merged, source,
       ifnull(read_keys || add_keys || find_ids, '')
       -- OR FAIL spares each statement a journal: nobody sees the file unless all goes well.
       || printf('INSERT OR FAIL INTO main.%s(%s) SELECT %s FROM %s i WHERE %s %s %s', name, names, expressions, rows,
                 iif(kind = 'interned',
                     printf('i.id IN (SELECT min(old) FROM new_ids%s
                                      WHERE new > (SELECT ifnull(max(id), 0) FROM main.%s) GROUP BY new)',
                            suffix, name),
                     CASE WHEN name = 'notices' AND is_merged THEN 'i.process_id NOTNULL'
                          WHEN name = '_leaks'  -- See copies.sql.
                              THEN 'i.object_id > (SELECT last_id FROM skipping) OR i.object_id IN needed_copies'
                          ELSE 'true' END),
                 'ORDER BY ' || sort_keys,  -- So that an index larger than the cache is walked once.
                 CASE WHEN updates NOTNULL THEN 'ON CONFLICT DO UPDATE SET ' || updates
                      WHEN kind IN ('matched', 'summed') THEN 'ON CONFLICT DO NOTHING' END) AS statement
FROM clauses LEFT JOIN matchings USING (name, is_merged);

-- The columns that a profile's tables may have.
CREATE TEMP TABLE expected(is_merged INTEGER, table_name TEXT, name TEXT, PRIMARY KEY (is_merged, table_name, name));
INSERT INTO expected
SELECT 1, table_name, name FROM columns
UNION ALL
SELECT 0, t.source, c.source FROM columns c JOIN tables t ON t.name = c.table_name
WHERE c.source NOTNULL AND t.whole IS NULL;

-- The tables that some profile lacked, and why.
CREATE TEMP TABLE absences(name TEXT PRIMARY KEY, reason TEXT);

CREATE TEMP TABLE input_tables(name TEXT PRIMARY KEY);
CREATE TEMP TABLE input_columns(table_name TEXT, name TEXT, PRIMARY KEY (table_name, name));
CREATE TEMP VIEW this AS SELECT EXISTS (SELECT 1 FROM input_tables WHERE name = 'processes') AS is_merged;

-- The columns that the open profile is too old to have, and by table what to select in their place.
CREATE TEMP TABLE missing_columns(table_name TEXT, name TEXT);
CREATE TEMP VIEW paddings AS
SELECT table_name, group_concat('NULL AS ' || name) AS nulls FROM missing_columns GROUP BY table_name;

-- The steps for the open profile.
CREATE TEMP VIEW due_steps AS
SELECT turn, name, printf(statement, rows, rows) AS statement
FROM (SELECT s.*, ifnull('(SELECT *, ' || nulls || ' FROM ' || path || ')', path) AS rows
      FROM (SELECT *, iif(source = '_leaks', 'input_leaks', 'input.' || source) AS path FROM steps) s
      JOIN this USING (is_merged) LEFT JOIN paddings ON table_name = source
      WHERE source IN input_tables AND name NOT IN (SELECT name FROM absences));
