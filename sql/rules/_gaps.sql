-- Why a rule might find nothing although the program breaks it. Each kind is one that --allow takes, and a row
-- without one is only a note. `memq check` makes this a subquery, where the profile's or the baseline's `processes`
-- is `runs`, `process` is `totals`, `notices` is `said`, and `collected` has the analyses that were on.
-- :reads is NULL for what concerns every rule. Otherwise it and :no_total say what one rule reads, and :sought and
-- :seeks_no_other which kinds it looks for: see empty_schema.h and sought_kinds.h in memq/cli/check.
WITH
-- An exec keeps the pid.
followed AS MATERIALIZED (
    SELECT *, state = 'exec' AND pid IN (SELECT pid FROM runs WHERE state <> 'exec') AS goes_on FROM runs),
families AS (
    SELECT max(command) AS command, sum(children) AS missing
    FROM (SELECT pid, iif(children, command, NULL) AS command, children FROM runs
          UNION ALL
          SELECT parent_pid, NULL, -1 FROM followed WHERE NOT goes_on)
    GROUP BY pid),
of_every_rule(kind, message) AS (
    SELECT DISTINCT kind, CASE kind WHEN 'static_binary' THEN 'a statically linked program shows no heap'
                                    WHEN 'no_preload' THEN 'memq''s allocator was not loaded'
                                    WHEN 'heap_unseen' THEN 'the program has a heap that memq could not see'
                                    ELSE 'the recording reached a ulimit and was cut short' END
    FROM said WHERE kind IN ('static_binary', 'no_preload', 'heap_unseen', 'recording_cut')
    UNION ALL
    SELECT state, printf('`%s` %s', command, iif(state = 'killed', 'was killed', 'died of a signal'))
    FROM runs WHERE state IN ('killed', 'signalled')
    UNION ALL
    -- As when the dynamic loader lacks a library. Otherwise a status is the program's own affair.
    SELECT iif(is_early, 'early_exit', NULL),
           printf('`%s` exited with status %d%s', command, exit_code, iif(is_early, ' before any allocation', ''))
    FROM runs, (SELECT allocs = 0 AND NOT EXISTS (SELECT 1 FROM said
                                                 WHERE kind IN ('static_binary', 'no_preload', 'heap_unseen'))
                       AS is_early FROM totals)
    WHERE exit_code <> 0
    UNION ALL
    SELECT DISTINCT NULL, message FROM said WHERE kind IN ('pool_fn_missed', 'pool_fn_mismatch')
    UNION ALL
    SELECT NULL, 'no allocation was seen' FROM totals WHERE allocs = 0 AND exit_code = 0
    UNION ALL
    SELECT 'unfinished', printf('`%s` was still running when it was saved', command)
    FROM runs WHERE state IN ('running', 'paused') AND NOT :is_live
    UNION ALL
    SELECT 'exec', printf('`%s` became another program, whose work is missing', command)
    FROM followed WHERE state = 'exec' AND NOT goes_on
    UNION ALL
    SELECT 'children', printf('`%s` started %d process%s whose work is missing', command, missing,
                              iif(missing = 1, '', 'es'))
    FROM families WHERE missing > 0),
columns_read(name) AS (
    SELECT substr(value, length(:schema) + 2) FROM json_each(:reads) WHERE value LIKE :schema || '.%'),
tables_read(name) AS (
    SELECT DISTINCT ltrim(substr(name, 1, instr(name, '.') - 1), '_') FROM columns_read
    WHERE substr(name, 1, instr(name, '.') - 1) IN (SELECT table_name FROM catalog)),
-- The kinds of row that not every run can have, with what this one lacks for them, if anything.
needs(tables, kinds, need) AS (
    WITH run AS (SELECT instructions ISNULL AS is_native FROM totals)
    VALUES ('["findings"]', '["leak", "temporary", "short_lived", "small", "recycled", "realloc_growth"]', NULL),
           ('["findings"]', '["unwritten", "oversized_type", "unread", "container_growth", "zeros", "unused_capacity"]',
            (SELECT 'without --native' FROM run WHERE is_native)),
           ('["findings", "sites", "objects"]', '["pool"]', (SELECT 'without --native' FROM run WHERE is_native)),
           ('["notices"]', '["bad_free"]', (SELECT 'without --native' FROM run WHERE is_native)),
           ('["findings"]', '["fragmentation"]', (SELECT 'with --native' FROM run WHERE NOT is_native)),
           ('["findings"]', '["unread_field", "spread_fields", "padding"]',
            iif('variables' IN collected, NULL, 'with --collect=variables')),
           ('["findings"]', '["false_sharing"]', iif('flow' IN collected, NULL, 'with --collect=flow')),
           ('["findings"]', '["duplicate", "zeros", "unused_capacity"]',
            iif('duplicates' IN (SELECT table_name FROM catalog), NULL, 'with a newer memq'))),
sought AS (
    SELECT DISTINCT name, one.value AS kind, need
    FROM needs, json_each(kinds) one, tables_read, json_each(:sought) term
    WHERE name IN (SELECT value FROM json_each(tables))
      AND CASE json_extract(term.value, '$[0]')
          WHEN 'GLOB' THEN one.value GLOB json_extract(term.value, '$[1]')
          WHEN 'LIKE' THEN one.value LIKE json_extract(term.value, '$[1]')
          ELSE one.value = json_extract(term.value, '$[1]') END)
SELECT kind, min(message) || iif(count(*) > 1, printf(', and likewise %d more', count(*) - 1), '')
             || iif(kind IN ('exec', 'children'), '; run with --trace-children=yes and `memq merge` the profiles', '')
FROM of_every_rule
WHERE :reads IS NULL
GROUP BY kind
UNION ALL
-- What a program still holds when it calls exec is no leak.
SELECT 'leaks_unknown', 'the program''s memory could not be read, so leaks have no kinds'
WHERE EXISTS (SELECT 1 FROM columns_read
              WHERE name LIKE 'findings.%'
                 OR ltrim(name, '_') IN ('leaks.kind', 'leaks.held_by', 'leaks.root', 'leaks.retained_bytes'))
  AND (SELECT count(*) FROM said WHERE kind = 'leaks_unknown')
      > (SELECT count(*) FROM followed WHERE goes_on AND live_objects)
UNION ALL
SELECT DISTINCT kind, 'an allocator that memq did not replace can hide leaks and bad accesses'
FROM said
WHERE kind = 'own_allocator'
  AND EXISTS (SELECT 1 FROM columns_read
              WHERE name LIKE 'findings.%' OR name LIKE 'errors.%' OR ltrim(name, '_') = 'leaks.kind')
UNION ALL
SELECT DISTINCT kind, '`contexts` lacks the callers of some calls; raise --max-contexts'
FROM said WHERE kind = 'contexts_capped' AND EXISTS (SELECT 1 FROM columns_read WHERE name LIKE 'contexts.%')
UNION ALL
SELECT 'unavailable', printf('%s is NULL without --collect=%s', min(name), needs)
FROM (SELECT name, iif(name GLOB '*working_set*', 'loops', 'contexts') AS needs FROM columns_read
      WHERE name GLOB 'contexts.read*' OR name GLOB 'contexts.writ*' OR name GLOB 'contexts.working_set*')
WHERE needs NOT IN collected AND 'loops' NOT IN collected
GROUP BY needs
UNION ALL
SELECT iif(need ISNULL, 'no_total', 'unmeasured'),
       iif(need ISNULL, name || ' is NULL in the totals of merged processes; read `processes` or `process_sites`',
           name || ' is NULL in this profile; it needs a run ' || need)
FROM (SELECT name, CASE WHEN name GLOB '*.pinned_bytes' THEN 'with --native, and without --sample'
                        WHEN name GLOB '*resident_bytes' THEN iif(instructions ISNULL, NULL, 'with --native')
                        WHEN instructions ISNULL
                             AND NOT (name GLOB '*peak*' AND name NOT GLOB '*stack*' OR name GLOB '*pid'
                                      OR substr(name, instr(name, '.') + 1)
                                         IN ('recycling', 'command', 'state', 'exit_code', 'signal'))
                        THEN 'without --native' END AS need
      FROM totals, (SELECT substr(:no_total, length(:schema) + 2) AS name))
WHERE :no_total GLOB :schema || '.*'
UNION ALL
SELECT 'unmeasured', printf('`%s` cannot have the kind %s in this profile; it needs a run %s', name, min(kind), need)
FROM sought WHERE need NOTNULL GROUP BY name, need
UNION ALL
SELECT 'unmeasured', iif(name = 'findings', 'a run with --native has no findings about how memory is used; select '
                                            || 'those that it has, as in kind = ''temporary''',
                         'a run with --native knows only the functions on its stacks')
FROM tables_read, totals
WHERE instructions ISNULL
  AND (name = 'functions'
       OR name = 'findings' AND NOT (:seeks_no_other AND EXISTS (SELECT 1 FROM sought WHERE name = 'findings')))
UNION ALL
-- The sums of a process are estimates, which do for a budget. But what a sample lacks may still have happened.
SELECT DISTINCT 'unmeasured', 'a run with --sample misses most blocks, and the sites that allocate little' FROM said
WHERE kind = 'sampled'
  AND (EXISTS (SELECT 1 FROM columns_read WHERE name LIKE 'phases.alloc%' OR name LIKE 'threads.alloc%')
       OR EXISTS (SELECT 1 FROM tables_read
                  WHERE name NOT IN ('process', 'processes', 'timeline', 'timeline_peaks', 'process_timeline',
                                     'resident', 'threads', 'phases', 'modules', 'notices', 'analyses')))
UNION ALL
SELECT NULL, printf('`objects` lacks %,d freed objects; see --keep-freed', dropped_objects)
FROM totals WHERE dropped_objects AND EXISTS (SELECT 1 FROM columns_read WHERE name LIKE 'objects.%')
