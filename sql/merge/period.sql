-- Turns a copy of a snapshot into the profile of the time since an earlier snapshot of the same run, which is at :path.
-- The clock then starts at that one. The columns' words for merging tell which figures to subtract.

ATTACH 'file://' || replace(replace(replace(:path, '%', '%25'), '?', '%3f'), '#', '%23') || '?mode=ro' AS earlier;

SELECT 'a merged profile has no snapshots' AS error
FROM (SELECT name, type FROM main.sqlite_schema UNION ALL SELECT name, type FROM earlier.sqlite_schema)
WHERE name = 'processes' AND type = 'table';
SELECT 'a profile of memq 0.1.0 does not say which run it is of' AS error
WHERE '_ancestry' NOT IN (SELECT name FROM main.sqlite_schema)
   OR '_ancestry' NOT IN (SELECT name FROM earlier.sqlite_schema);
SELECT 'one of the two covers only a period already' AS error
FROM (SELECT kind FROM main.notices UNION ALL SELECT kind FROM earlier.notices) WHERE kind = 'period';

CREATE TEMP TABLE start AS
SELECT old.instructions AS at, old.last_object_id, new.instructions AS ended_at
FROM earlier._ancestry old JOIN main._ancestry new USING (run_id, forks_back) WHERE forks_back = 0;
SELECT 'they are of different runs; `memq diff` compares those' AS error WHERE NOT EXISTS (SELECT 1 FROM start);
SELECT 'it is the later of the two snapshots' AS error FROM start WHERE at > ended_at;

BEGIN;

CREATE TEMP TABLE columns AS
SELECT c.table_name, c.name, c.refers_to, t.merge = 'matched_anew' AS is_renumbered,
       iif(c.table_name = '_objects' AND c.name = 'id', 'id', c.merge) AS rule
FROM declared._columns c JOIN declared._tables t ON t.name = c.table_name
WHERE c.table_name IN (SELECT name FROM main.sqlite_schema WHERE type = 'table')
  AND c.name IN (SELECT name FROM pragma_table_info(c.table_name, 'main'));

-- What was allocated before is no part of the period, even if it is still live.
DELETE FROM main._objects WHERE id <= (SELECT last_object_id FROM start) AND site_id NOTNULL;
DELETE FROM main._objects WHERE freed_at < (SELECT at FROM start);
DELETE FROM main._leaks WHERE object_id <= (SELECT last_object_id FROM start);
SELECT 'DELETE FROM main.shadow WHERE object_id NOT IN (SELECT id FROM main._objects)' AS statement
WHERE 'shadow' IN (SELECT table_name FROM columns);
SELECT 'DELETE FROM main.pointers WHERE from_id NOT IN (SELECT id FROM main._objects)' AS statement
WHERE 'pointers' IN (SELECT table_name FROM columns);

-- The server numbers some tables' rows afresh for each snapshot. Rows with equal keys pair up in order.
SELECT printf('CREATE TEMP TABLE ids_%s(old INTEGER PRIMARY KEY, new INTEGER);
               INSERT INTO ids_%s SELECT o.id, n.id FROM (%s) o JOIN (%s) n USING (key, turn)',
              table_name, table_name, printf(keyed, 'earlier'), printf(keyed, 'main')) AS statement
FROM (SELECT table_name,
             printf('SELECT id, key, row_number() OVER (PARTITION BY key ORDER BY id) AS turn
                     FROM (SELECT %s AS id, json_array(%s) AS key FROM %%s.%s)',
                    max(name) FILTER (WHERE rule = 'id'),
                    group_concat(name) FILTER (WHERE rule = 'key' AND refers_to ISNULL), table_name) AS keyed
      FROM columns WHERE is_renumbered GROUP BY table_name);

-- A range of sizes may have widened since.
CREATE TEMP TABLE old_sizes AS
SELECT site_id, new.min_size, new.max_size, old.allocs
FROM earlier.sizes old JOIN main.sizes new USING (site_id) WHERE old.min_size BETWEEN new.min_size AND new.max_size;

-- A native run has no basic blocks.
SELECT printf('CREATE TEMP VIEW blocks_%s AS SELECT %s', column1,
              iif('_basic_blocks' IN (SELECT table_name FROM columns), printf('* FROM %s._basic_blocks', column1),
                  '0 AS function_id, 0 AS address, 0 AS place_id, 0 AS instructions, 0 AS executions WHERE 0'))
           AS statement
FROM (VALUES ('main'), ('earlier'));

-- A basic block may have been cut since. Each piece ran as often as the whole.
CREATE TEMP TABLE old_basic_blocks AS
WITH starts AS (
    SELECT function_id, address, max(place_id) AS place_id, max(length) AS length, max(executions) AS executions,
           max(old_length) AS old_length
    FROM (SELECT function_id, address, place_id, instructions / executions AS length, NULL AS executions,
                 NULL AS old_length
          FROM blocks_main
          UNION ALL
          SELECT function_id, address, NULL, NULL, executions, instructions / executions FROM blocks_earlier)
    GROUP BY function_id, address),
pieces AS (
    SELECT function_id, place_id, address, length, max(executions) OVER whole AS executions,
           total(length) OVER whole - length < max(old_length) OVER whole AS is_inside
    FROM (SELECT *, count(executions) OVER (ORDER BY function_id, address) AS old_block FROM starts)
    WINDOW whole AS (PARTITION BY function_id, old_block ORDER BY address))
SELECT function_id, place_id, address, executions, executions * length AS instructions FROM pieces WHERE is_inside;

UPDATE main._sites AS new
SET mean_lifetime = (new.mean_lifetime * new.frees - old.mean_lifetime * old.frees) / (new.frees - old.frees)
FROM earlier._sites old WHERE old.id = new.id AND old.frees;

-- Each table with sums, and what tells its rows apart: its id, or else its keys.
CREATE TEMP TABLE reductions AS
WITH roles AS (
    SELECT *, rule IN ('sum', 'shared_sum') AS is_sum,
           rule = iif(table_name IN (SELECT table_name FROM columns WHERE rule = 'id'), 'id', 'key') AS is_key,
           iif(rule = 'id', table_name, refers_to) AS target
    FROM columns),
olds AS (
    SELECT *, iif(target IN (SELECT table_name FROM columns WHERE is_renumbered),
                  printf('(SELECT new FROM ids_%s WHERE old = %s)', target, name), name) AS old_value
    FROM roles WHERE is_sum OR is_key)
SELECT table_name AS name, max(name) FILTER (WHERE rule = 'id') AS id,
       max(name) FILTER (WHERE rule = 'shared_sum') AS shared,
       CASE table_name WHEN 'sizes' THEN 'old_sizes' WHEN '_basic_blocks' THEN 'old_basic_blocks'
                       -- No other object is in both.
                       WHEN '_objects' THEN printf('(SELECT * FROM %s WHERE site_id ISNULL)',
                                                   iif('_packed_objects' IN (SELECT name FROM earlier.sqlite_schema),
                                                       'unpacked_objects', 'earlier._objects'))
                       ELSE 'earlier.' || table_name END AS source,
       group_concat(printf(iif(is_sum, 'sum(%s) AS old_%s', '%s AS old_%s'), old_value, name)) AS selection,
       group_concat(name) FILTER (WHERE is_key) AS keys,
       group_concat('old_' || name) FILTER (WHERE is_key) AS old_keys,
       -- The + leaves the planner only the index on `gone`.
       group_concat(printf('+%s IS old_%s', name, name), ' AND ') FILTER (WHERE is_key) AS matches,
       -- Byte states can fall, when an older block is first used.
       group_concat(replace('$ = max(0, $ - ifnull(old_$, 0))', '$', name)) FILTER (WHERE is_sum) AS updates,
       group_concat(printf('NOT ifnull(%s, 0)', name), ' AND ') FILTER (WHERE is_sum) AS is_empty
FROM olds GROUP BY table_name HAVING max(is_sum);

SELECT printf('CREATE TEMP TABLE gone AS SELECT %s FROM %s %s; %s', selection, source, 'GROUP BY ' || old_keys,
              'CREATE INDEX gone_by_key ON gone(' || old_keys || ');')
       || iif(shared ISNULL,
              printf('UPDATE main.%s SET %s FROM gone WHERE %s;', name, updates, ifnull(matches, 'true')),
              -- Several rows have the key, and each gives up its share.
              replace(printf('UPDATE main.%s SET $ = round($ * rest)
                              FROM (SELECT t.rowid AS row_id,
                                           max(0, 1 - 1.0 * old_$ / sum($) OVER (PARTITION BY %s)) AS rest
                                    FROM main.%s t CROSS JOIN gone ON %s)
                              WHERE %s.rowid = row_id AND rest NOTNULL;', name, keys, name, matches, name), '$', shared))
       || iif(id ISNULL AND keys NOTNULL, printf('DELETE FROM main.%s WHERE %s;', name, is_empty), '')
       || 'DROP TABLE gone' AS statement
FROM reductions;

UPDATE main._sites
SET (live_objects, live_bytes) = (SELECT count(*), ifnull(sum(size), 0) FROM main._objects
                                  WHERE site_id = _sites.id AND freed_at ISNULL),
    unwritten_bytes = min(unwritten_bytes, allocated_bytes), untouched_bytes = min(untouched_bytes, allocated_bytes),
    unread_bytes = min(unread_bytes, allocated_bytes), spare_bytes = min(spare_bytes, allocated_bytes),
    continued_bytes = min(continued_bytes, allocated_bytes), carver = iif(allocs, carver, NULL),
    live_since_peak = NULL, resident_bytes = NULL, pinned_bytes = NULL, timeline = NULL;
UPDATE main.process
SET (live_objects, live_bytes) = (SELECT ifnull(sum(live_objects), 0), ifnull(sum(live_bytes), 0) FROM main._sites
                                  WHERE kind = 'heap'),
    inherited_instructions = 0 * instructions, inherited_allocs = 0, inherited_allocated_bytes = 0;
DELETE FROM main._ancestry WHERE forks_back;

SELECT printf('DELETE FROM main.%s WHERE at <= (SELECT at FROM start)', column1) AS statement
FROM (VALUES ('timeline'), ('site_timeline'), ('timeline_peaks'), ('site_timeline_peaks'));
-- The first interval began before the period did. The heap cannot have grown by more than was allocated.
UPDATE main.timeline
SET max_live_bytes = min(max_live_bytes, (SELECT old.live_bytes + new.allocated_bytes
                                          FROM earlier.process old, main.process new)),
    allocs = max(0, allocs + (SELECT allocs FROM main.process) - (SELECT sum(allocs) FROM main.timeline)),
    frees = max(0, frees + (SELECT frees FROM main.process) - (SELECT sum(frees) FROM main.timeline))
WHERE rowid = (SELECT rowid FROM main.timeline ORDER BY at LIMIT 1);
-- A short period has only its last row, and a chart needs two.
INSERT INTO main.timeline(rowid, at, seconds, live_bytes, max_live_bytes, live_objects, allocs, frees, mapped_bytes,
                          stack_bytes, resident_bytes)
SELECT 0, at + 1, seconds, live_bytes, live_bytes, live_objects, 0, 0, mapped_bytes, stack_bytes, resident_bytes
FROM earlier.timeline
WHERE at = (SELECT at FROM start) AND at + 1 < (SELECT min(at) FROM main.timeline);
INSERT INTO main.site_timeline(rowid, at, site_id, live_bytes)
SELECT -rowid, at + 1, site_id, live_bytes FROM earlier.site_timeline WHERE at = (SELECT at FROM start) AND changes();

-- A peak that came before tells nothing of the period. Its own is known only from the timeline.
CREATE TEMP TABLE had_peaked AS SELECT 1 FROM main.process, start WHERE peak_at <= start.at;
UPDATE main._sites
SET bytes_at_peak = NULL, objects_at_peak = NULL, unused_at_peak = NULL, spare_at_peak = NULL, unread_at_peak = NULL,
    outgrown_at_peak = NULL
WHERE EXISTS (SELECT 1 FROM had_peaked);
UPDATE main.process
SET peak_at = NULL,
    peak_bytes = (SELECT max(bytes) FROM (SELECT max_live_bytes AS bytes FROM main.timeline
                                          UNION ALL SELECT live_bytes FROM earlier.process))
WHERE EXISTS (SELECT 1 FROM had_peaked);

SELECT printf('UPDATE main.%s SET %s', table_name,
              group_concat(printf('%s = max(0, %s - %d)', name, name, (SELECT at FROM start)))) AS statement
FROM columns WHERE name = 'at' OR name GLOB '*ed_at' OR name = 'peak_at' GROUP BY table_name;

-- A row with an id goes once nothing is left of it, and no other row refers to it. Each table here comes before those
-- that it refers to.
INSERT INTO columns(table_name, name, refers_to)
VALUES ('site_timeline', 'site_id', '_sites'), ('site_timeline_peaks', 'site_id', '_sites');
SELECT printf('WITH RECURSIVE needed(id) AS (SELECT %s FROM main.%s WHERE NOT (%s) %s %s %s)
               DELETE FROM main.%s WHERE %s NOT IN (SELECT id FROM needed WHERE id NOTNULL)',
              row_id, name, is_empty, iif(name = '_sites', 'OR bytes_at_peak', ''),
              (SELECT group_concat(printf('UNION SELECT %s FROM main.%s', c.name, c.table_name), ' ') FROM columns c
               WHERE c.refers_to = r.name AND c.table_name <> r.name),
              (SELECT group_concat(printf('UNION SELECT %s FROM needed CROSS JOIN main.%s USING (id)', c.name, r.name), ' ')
               FROM columns c WHERE c.refers_to = r.name AND c.table_name = r.name),
              name, row_id) AS statement
FROM json_each('["_errors", "contexts", "_loops", "variables", "functions", "phases", "_sites"]') item
CROSS JOIN (SELECT name, id AS row_id, is_empty FROM reductions) r ON r.name = item.value
ORDER BY item.key;

DELETE FROM main.notices WHERE kind = 'forked';
INSERT INTO notices(kind, message)
SELECT 'period', printf('This covers only the %,d %s since an earlier snapshot. Live blocks and leaks are those '
                        || 'that were allocated since then. The peak and the timeline are of the whole heap.',
                        ended_at - at, (SELECT time_unit FROM main.process))
                 || iif(EXISTS (SELECT 1 FROM had_peaked), ' The peak is an upper bound.', '')
FROM start;

COMMIT;
