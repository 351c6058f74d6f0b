-- Notes what the open profile's processes inherited at their forks, and closes it.

-- An earlier release saved no `_ancestry`, so the pid must do for a run's id. If such a profile is not a merged one,
-- its objects say which of them came before the fork.
SELECT printf(
    'INSERT INTO main._ancestry(process_id, forks_back, run_id, instructions, has_tables, base_object_id,
                                last_object_id)
     SELECT id, forks_back, run_id, instructions, 0, last_id, last_id + ifnull(%s, 0)
     FROM (SELECT id, 0 AS forks_back, -pid AS run_id, instructions FROM main.processes
           UNION ALL
           SELECT id, 1, -parent_pid, inherited_instructions FROM main.processes WHERE inherited_instructions)
     JOIN last_ids ON name = ''_leaks''
     WHERE id > (SELECT last_id FROM last_ids WHERE name = ''processes'')',
    iif(is_merged, 'NULL',
        '(SELECT id FROM input._objects WHERE allocated_at <= instructions ORDER BY id DESC LIMIT 1)')) AS statement
FROM this
WHERE '_ancestry' NOT IN input_tables;

COMMIT;

DELETE FROM sources;
INSERT INTO sources SELECT name FROM this, input.sqlite_schema WHERE is_merged AND type = 'table';
SELECT 'SELECT tables AS image FROM input._ancestry WHERE tables NOTNULL LIMIT 1;
        INSERT INTO sources SELECT name FROM fork.sqlite_schema
        WHERE type = ''table'' AND EXISTS (SELECT 1 FROM input._ancestry WHERE tables NOTNULL)' AS statement
FROM this
WHERE NOT is_merged AND '_ancestry' IN input_tables;

BEGIN;
-- A range of sizes ends at the site's smallest and largest so far, so it may have widened since the fork.
SELECT 'UPDATE fork.sizes AS old SET min_size = new.min_size, max_size = new.max_size FROM input.sizes new
        WHERE new.site_id = old.site_id AND old.min_size BETWEEN new.min_size AND new.max_size' AS statement
WHERE 'sizes' IN sources AND NOT (SELECT is_merged FROM this);
-- Likewise, basic blocks have been cut and joined since.
SELECT 'INSERT INTO parent_blocks SELECT function_id, address, executions, instructions FROM fork._basic_blocks;
        DELETE FROM fork._basic_blocks' AS statement
WHERE '_basic_blocks' IN sources AND NOT (SELECT is_merged FROM this);
SELECT 'CREATE TEMP VIEW child_blocks AS SELECT ' ||
       iif('_basic_blocks' IN input_tables, '* FROM input._basic_blocks',
           '0 AS function_id, 0 AS address, 0 AS place_id, 0 AS instructions, 0 AS executions WHERE 0') AS statement;
WITH starts AS (
    -- `length` is that of the child's block at this address, and the two figures are the parent's block's.
    SELECT function_id, address, max(place_id) AS place_id, max(length) AS length, max(executions) AS executions,
           max(instructions) AS instructions
    FROM (SELECT *, NULL AS place_id, NULL AS length FROM parent_blocks
          UNION ALL
          SELECT function_id, address, NULL, NULL, place_id, instructions / executions FROM child_blocks
          WHERE EXISTS (SELECT 1 FROM parent_blocks))
    GROUP BY function_id, address),
numbered AS (
    SELECT *, count(executions) OVER code AS old_block, count(length) OVER code AS new_block FROM starts
    WINDOW code AS (ORDER BY function_id, address)),
shares AS (
    SELECT function_id, address, place_id, length, new_block, max(executions) OVER old AS executions,
           max(instructions) OVER old - max(executions) OVER old * ifnull(sum(length) OVER old - length, 0) AS rest
    FROM numbered
    WINDOW old AS (PARTITION BY function_id, old_block ORDER BY address))
INSERT INTO temp._inherited_basic_blocks(process_id, function_id, place_id, address, executions, instructions)
SELECT (SELECT max(id) FROM main.processes), (SELECT new FROM new_ids_functions WHERE old = function_id),
       (SELECT new FROM new_ids_places WHERE old = child_place), address, executions, instructions
FROM (SELECT function_id, max(place_id) AS child_place, min(address) AS address,
             sum(executions) FILTER (WHERE length) AS executions,
             sum(min(rest, ifnull(executions * length, rest))) AS instructions
      FROM shares WHERE rest > 0 GROUP BY new_block);
DELETE FROM parent_blocks;
DROP VIEW child_blocks;

SELECT printf(statement, printf('(SELECT *%s FROM %s.%s)', ', ' || nulls, iif(is_merged, 'input', 'fork'), s.source))
           AS statement
FROM inheritance_steps s JOIN this USING (is_merged) JOIN tables t USING (name)
LEFT JOIN paddings ON table_name = iif(is_merged, name, s.source)
WHERE s.source IN sources AND name NOT IN (SELECT name FROM absences)
ORDER BY pass, turn;
COMMIT;

DETACH input;
