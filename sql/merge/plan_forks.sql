-- Writes the statements that take out of the totals what forked children inherited.
--
-- A child's profile holds its parent's tables as they were at the fork. As each profile is added, their rows go into
-- temporary tables named `_inherited_TABLE`, under the ids of the totals. They are subtracted at the end, when it is
-- known which parents are there.

-- The columns of each table that has figures to subtract: those figures, and what tells its rows apart.
CREATE TEMP TABLE inherited_columns AS
SELECT c.table_name, c.name, c.rule, total, reduced
FROM columns c JOIN rules USING (rule)
WHERE c.table_name IN (SELECT table_name FROM columns JOIN rules USING (rule) WHERE total NOTNULL)
  AND (total NOTNULL
       OR rule = iif(c.table_name IN (SELECT table_name FROM columns WHERE rule = 'id'), 'id', 'key'));

CREATE TEMP TABLE inherited_tables AS
SELECT name, '_inherited' || suffix AS store FROM clauses
WHERE is_merged AND name IN (SELECT table_name FROM inherited_columns);

SELECT printf('CREATE TEMP TABLE %s(process_id INTEGER, %s)', store, group_concat(c.name, ', ')) AS statement
FROM inherited_tables t JOIN inherited_columns c ON c.table_name = t.name
GROUP BY t.name;

-- A merged profile has such tables too, for the processes that stand in for a parent: see forks.sql.
CREATE TEMP TABLE inheritance_steps AS
SELECT t.name, e.is_merged, iif(e.is_merged, store, t.name) AS source, 1 AS pass,
       printf('INSERT INTO temp.%s(process_id, %s)
               SELECT %s + (SELECT last_id FROM last_ids WHERE name = ''processes''), %s FROM %%s i',
              store, group_concat(c.name, ', '), iif(e.is_merged, 'i.process_id', '1'), group_concat(expression, ', '))
           AS statement
FROM inherited_tables t
JOIN inherited_columns c ON c.table_name = t.name
JOIN expressions e ON e.table_name = c.table_name AND e.name = c.name
GROUP BY t.name, e.is_merged
UNION ALL
SELECT name, 0, source, 0, read_keys || find_ids
FROM matchings JOIN tables USING (name)
WHERE is_renumbered AND NOT is_merged;

-- Each table to subtract from, with the names that it has for the columns of the inherited rows. `processes` stays as
-- each profile had it, since its `inherited_` columns say how much that is.
CREATE TEMP TABLE reductions AS
WITH targets(name, whole, id_name) AS (
    SELECT name, name, NULL FROM inherited_tables
    UNION ALL
    SELECT name, whole, id_name FROM parts WHERE name <> 'processes'),
uses AS (
    SELECT t.name AS target, t.whole, c.name AS source, c.rule, total, reduced,
           iif(c.rule = 'id', ifnull(t.id_name, c.name), c.name) AS name
    FROM targets t JOIN inherited_columns c ON c.table_name = t.whole
    UNION ALL
    SELECT t.name, t.whole, 'process_id', 'key', NULL, NULL, 'process_id'
    FROM targets t JOIN tables USING (name) WHERE kind = 'kept')
SELECT target, store,
       group_concat(printf('%s AS gone_%s', ifnull(replace(total, '$', source), source), u.name), ', ') AS selection,
       group_concat(u.name, ', ') FILTER (WHERE total IS NULL) AS keys,
       group_concat('gone_' || u.name, ', ') FILTER (WHERE total IS NULL) AS gone_keys,
       -- The + leaves the planner only the index on `gone`.
       group_concat(printf('+%s IS gone_%s', u.name, u.name), ' AND ') FILTER (WHERE total IS NULL) AS matches,
       group_concat(u.name || ' = ' || replace(reduced, '$', u.name), ', ') AS updates,
       max(u.name) FILTER (WHERE rule = 'shared_sum') AS shared,
       group_concat(printf('NOT ifnull(%s, 0)', u.name), ' AND ') FILTER (WHERE total NOTNULL) AS is_empty,
       -- A row that others may refer to by its id stays, even when nothing is left of it.
       max(u.name = 'process_id') AND NOT max(rule = 'id' AND target = whole) AS drops_empty
FROM uses u JOIN inherited_tables t ON t.name = u.whole
WHERE (target, u.name) IN (SELECT table_name, name FROM columns)
GROUP BY target;

CREATE TEMP VIEW reduction_steps AS
SELECT target,
       printf('CREATE TEMP TABLE gone AS SELECT %s FROM temp.%s WHERE process_id IN heirs %s; %s',
              selection, store, 'GROUP BY ' || gone_keys, 'CREATE INDEX gone_by_key ON gone(' || gone_keys || ');')
       || iif(shared IS NULL,
              printf('UPDATE main.%s SET %s FROM gone WHERE %s;', target, updates, ifnull(matches, 'true')),
              -- Rounding the running sum, rather than each share, keeps the total exact.
              replace(printf('UPDATE main.%s SET $ = $ - round(through * part) + round((through - $) * part)
                              FROM (SELECT t.rowid AS row_id, sum($) OVER (same_key ORDER BY t.rowid) AS through,
                                           ifnull(min(1, 1.0 * gone_$ / sum($) OVER same_key), 0) AS part
                                    FROM main.%s t CROSS JOIN gone ON %s WINDOW same_key AS (PARTITION BY %s))
                              WHERE %s.rowid = row_id;', target, target, matches, keys, target), '$', shared))
       || iif(drops_empty, printf('DELETE FROM main.%s WHERE process_id IN heirs AND %s;', target, is_empty), '')
       || 'DROP TABLE gone' AS statement
FROM reductions;

-- For inheritance.sql: the parent's tables of the open profile, the names of those that it has, and its basic blocks.
ATTACH ':memory:' AS fork;
CREATE TEMP TABLE sources(name TEXT);
CREATE TEMP TABLE parent_blocks(function_id INTEGER, address INTEGER, executions INTEGER, instructions INTEGER);

-- For copies.sql: of the open profile's blocks up to `last_id`, only `needed_copies` are added.
CREATE TEMP TABLE skipping AS SELECT 0 AS last_id;
CREATE TEMP TABLE needed_copies(object_id INTEGER PRIMARY KEY);
-- The blocks that copies.sql and blocks.sql leave out. A site may have several rows.
CREATE TEMP TABLE dropped_by_site(site_id INTEGER, objects INTEGER, bytes INTEGER);
