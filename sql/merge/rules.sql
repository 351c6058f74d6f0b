-- What the words of memq/tables/base/merging.h mean, and what only a merged profile has. The schema `declared` has this
-- version's catalog, which says each table's and column's word. plan.sql turns all this into statements.

-- The tables that are not carried over, and why.
CREATE TEMP TABLE omissions AS
SELECT name, iif(merge = 'of_moments',
                 'merged processes share no timeline and no peak; see `process_timeline` and `process_sites`',
                 'a merged profile has no single objects but those in `leaks`; `processes` names the profiles that do')
                 AS reason
FROM declared._tables WHERE merge IN ('of_moments', 'of_objects');

-- The result's tables. `source` stands for one in a profile that is not merged. A table with a lower `turn` is merged
-- earlier. One that `is_renumbered` has other ids in a forked child than in its parent.
CREATE TEMP TABLE tables(name TEXT UNIQUE, kind TEXT, source TEXT, is_renumbered INTEGER, whole TEXT, turn INTEGER);
INSERT INTO tables(name, kind, source, is_renumbered)
SELECT name, CASE merge WHEN 'matched_anew' THEN 'matched' WHEN 'interned_anew' THEN 'interned' ELSE merge END, name,
       merge IN ('matched_anew', 'interned_anew')
FROM declared._tables WHERE merge NOTNULL AND name NOT IN (SELECT name FROM omissions);
INSERT INTO tables(name, kind, source, is_renumbered)
VALUES ('_types', 'matched', 'fields', true), ('process_timeline', 'kept', 'timeline', false);

-- Their columns. `value` is what a profile of one run gives, from the row `i` of its table. `target` is the table whose
-- ids the column holds.
CREATE TEMP TABLE columns(table_name TEXT, name TEXT, type TEXT, rule TEXT, target TEXT, source TEXT, value TEXT,
                          UNIQUE (table_name, name));
INSERT INTO columns
SELECT t.name, c.name, type, iif(t.name = 'process_timeline', 'copy', merge), refers_to, c.name,
       iif(merge = 'none', 'NULL', 'i.' || c.name)
FROM tables t CROSS JOIN declared._columns c ON c.table_name = t.source
WHERE t.name <> '_types'
ORDER BY t.rowid, c.position;
INSERT INTO columns VALUES
    ('_types', 'id', 'INTEGER', 'id', NULL, NULL, 'i.id'), ('_types', 'layout', 'TEXT', 'key', NULL, NULL, 'i.layout');

-- `combined` is what a column of a combined row becomes, where $ is the column's name. `reduced` is what it becomes
-- when the rows that forked children inherited are taken out, where gone_$ is their `total`.
CREATE TEMP TABLE rules(rule TEXT PRIMARY KEY, combined TEXT, total TEXT, reduced TEXT, note TEXT);
INSERT INTO rules(rule, combined, note) VALUES
    ('id', NULL, NULL),
    ('key', NULL, NULL),
    ('trait', NULL, NULL),
    ('copy', NULL, NULL),
    ('first', NULL, NULL),
    ('label', NULL, NULL),
    ('none', NULL, 'NULL here, since it does not add up.'),
    ('any', 'ifnull($, excluded.$)', NULL),
    ('same', 'iif($ IS excluded.$, $, NULL)', 'NULL where the processes differ.'),
    ('min', 'coalesce(min($, excluded.$), $, excluded.$)', NULL),
    ('max', 'coalesce(max($, excluded.$), $, excluded.$)', NULL),
    -- A grade below 20 is not serial, and then a profile that has none leaves the verdict open.
    ('worst', 'iif(max(ifnull($, 0), ifnull(excluded.$, 0)) >= 20, max(ifnull($, 0), ifnull(excluded.$, 0)),
                   max($, excluded.$))', NULL),
    ('whole_sum', '$ + excluded.$', NULL);  -- Nothing is taken out of it.
INSERT INTO rules(rule, combined, total, reduced) VALUES
    -- Byte states can fall: each of several children may be the first to write a byte of its copy of a block.
    ('sum', '$ + excluded.$', 'sum($)', 'max(0, $ - ifnull(gone_$, 0))'),
    ('mean_of_freed', '(ifnull($ * frees, 0) + ifnull(excluded.$ * excluded.frees, 0)) / (frees + excluded.frees)',
     'total($ * frees)', '($ * frees - gone_$) / (frees - gone_frees)'),
    -- A sum where several rows may have one key. Each gives up its share of what that key inherited.
    ('shared_sum', '$ + excluded.$', 'sum($)', NULL),
    -- What is live, which forks.sql and blocks.sql reduce.
    ('held', '$ + excluded.$', 'sum($)', NULL);

-- The columns that only a merged profile has.
CREATE TEMP TABLE additions(table_name TEXT, name TEXT, rule TEXT, value TEXT, doc TEXT, target TEXT,
                            type TEXT DEFAULT 'INTEGER');
INSERT INTO additions(table_name, name, rule, value, doc) VALUES
    ('process', 'max_peak_bytes', 'max', 'i.peak_bytes', 'The highest peak of one process.'),
    ('process', 'sum_peak_bytes', 'whole_sum', 'i.peak_bytes', 'Their peaks added up: no more was ever live at once.'),
    ('_sites', 'max_peak_bytes', 'max', 'i.peak_bytes', 'Its highest peak in one process.'),
    ('_sites', 'sum_peak_bytes', 'whole_sum', 'i.peak_bytes', 'Its peaks added up: no more was ever live at once.'),
    ('_ancestry', 'has_tables', 'copy', 'i.tables NOTNULL', NULL),
    ('threads', 'local_id', 'copy', 'i.id', 'Its id in its own process, where 1 is the main thread.'),
    ('phases', 'local_id', 'copy', 'i.id', 'Its number in its own process, from 1.'),
    ('processes', 'id', 'id', '1', NULL);
INSERT INTO additions VALUES
    ('processes', 'profile', 'copy', ':name', NULL, NULL, 'TEXT'),
    ('_frames', 'build_id', 'key', '(SELECT build_id FROM input.modules WHERE path = i.module)', NULL, NULL, 'TEXT'),
    -- What was added to the ids of this process's objects.
    ('_ancestry', 'base_object_id', 'copy', '0', NULL, '_leaks', 'INTEGER'),
    ('_errors', 'process_id', 'first', '1', 'The first process that had it; see `process_errors`.', 'processes',
     'INTEGER');

-- Tables with each process's part of a table of totals. `id_name` is their name for its id. They have what tells its
-- rows apart, and its documented columns that vary by process.
CREATE TEMP TABLE parts(name TEXT, whole TEXT, id_name TEXT);
INSERT INTO parts VALUES
    ('processes', 'process', NULL), ('_process_sites', '_sites', 'site_id'),
    ('_process_functions', 'functions', 'function_id'), ('_process_call_edges', '_call_edges', NULL),
    ('_process_lines', '_lines', NULL), ('_process_errors', '_errors', 'error_id');
