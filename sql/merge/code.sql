-- Adds the open profile, which the user called :name, as far as the tables that come before its sites.

-- Their lifetimes could not be added. An earlier release names no unit.
SELECT 'a profile of a run with --native cannot be merged with one of a run without it, since their times are in '
       || 'different units; `memq diff` compares them' AS error
FROM main.processes
WHERE ifnull(time_unit, 'instructions')
      <> ifnull((SELECT (SELECT time_unit FROM input.process) FROM (SELECT NULL AS time_unit)), 'instructions');

SELECT printf('INSERT OR REPLACE INTO last_ids SELECT %Q, ifnull(max(%s), 0) FROM main.%s', name, id, name) AS statement
FROM clauses WHERE is_merged AND kind = 'kept' AND id NOTNULL;
-- An error may name an object that was freed, and so is no leak.
UPDATE last_ids SET last_id = max(last_id, (SELECT ifnull(max(object_id), 0) FROM main._process_errors))
WHERE name = '_leaks';

SELECT statement FROM due_steps WHERE turn < (SELECT turn FROM tables WHERE name = '_sites') ORDER BY turn;
