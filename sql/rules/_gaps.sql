-- Why a rule might find nothing although the program breaks it. Each kind is one that --allow takes.
-- `memq check` puts a WITH before this, which has the profile's or the baseline's `processes` as `runs`,
-- `process` as `totals` and `notices` as `said`. :words is NULL for what concerns every rule, and otherwise
-- holds the words of one rule.
SELECT kind, min(message) || iif(count(*) > 1, printf(', and %d more', count(*) - 1), '')
FROM (
    SELECT kind, CASE kind WHEN 'static_binary' THEN 'a statically linked program shows no heap'
                           WHEN 'no_preload' THEN 'memq''s allocator was not loaded'
                           ELSE 'the recording reached a ulimit and was cut short' END AS message
    FROM said WHERE kind IN ('static_binary', 'no_preload', 'recording_cut') GROUP BY kind
    UNION ALL
    SELECT 'no_allocations', 'no allocation was seen' FROM totals
    WHERE allocs = 0 AND NOT EXISTS (SELECT 1 FROM said WHERE kind IN ('static_binary', 'no_preload'))
    UNION ALL
    SELECT state, printf('`%s` %s', command, iif(state = 'killed', 'was killed', 'died of a signal'))
    FROM runs WHERE state IN ('killed', 'signalled')
    UNION ALL
    SELECT 'failed', printf('`%s` exited with status %d', command, exit_code) FROM runs WHERE exit_code <> 0
    UNION ALL
    SELECT 'unfinished', printf('`%s` was still running when it was saved', command)
    FROM runs WHERE state IN ('running', 'paused') AND NOT :is_live
    UNION ALL
    -- An exec keeps the pid.
    SELECT 'exec', printf('`%s` became another program, whose work is missing; run with --trace-children=yes and '
                          || '`memq merge` the profiles', command)
    FROM runs WHERE state = 'exec' AND pid NOT IN (SELECT pid FROM runs WHERE state <> 'exec')
    UNION ALL
    SELECT 'children', 'it lacks the work of child processes; run with --trace-children=yes and `memq merge` '
                       || 'the profiles'
    WHERE EXISTS (SELECT 1 FROM said WHERE kind = 'children_untraced')
       OR EXISTS (SELECT 1 FROM said WHERE kind = 'children')
          AND NOT EXISTS (SELECT 1 FROM runs WHERE parent_pid IN (SELECT pid FROM runs)))
WHERE :words IS NULL
GROUP BY kind
UNION ALL
SELECT DISTINCT kind, 'the program''s memory could not be read, so leaks have no kinds'
FROM said WHERE kind = 'leaks_unknown' AND (instr(:words, ' leaks ') OR instr(:words, ' findings '))
UNION ALL
SELECT 'peaks_unknown', 'merged processes have no common peak; read `processes` or `process_sites`'
FROM totals
WHERE peak_bytes IS NULL
  AND EXISTS (SELECT 1 FROM json_each('[" peak_bytes ", " peak_at ", " bytes_at_peak ", " recycling "]')
              WHERE instr(:words, value))
  AND NOT EXISTS (SELECT 1 FROM json_each('[" processes ", " process_sites ", " phases "]')
                  WHERE instr(:words, value));
