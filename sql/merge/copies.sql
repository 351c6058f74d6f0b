-- Finds the open profile's rows of `leaks` that blocks.sql is sure to drop, so that they are never added: copies of
-- blocks whose owners are merged already. This only saves time, which for a child of a large heap is most of it.

UPDATE skipping SET last_id = 0;
DELETE FROM needed_copies;

-- The last id up to which every block has such an owner.
SELECT 'WITH ancestors AS (
            SELECT *, EXISTS (SELECT 1 FROM main._ancestry
                              WHERE run_id = a.run_id AND forks_back = 0
                                AND last_object_id - base_object_id >= a.last_object_id) AS is_here
            FROM input._ancestry a WHERE forks_back)
        UPDATE skipping SET last_id = (
            SELECT ifnull(max(last_object_id), 0) FROM ancestors
            WHERE forks_back > (SELECT ifnull(max(forks_back), 0) FROM ancestors WHERE NOT is_here))' AS statement
FROM this
WHERE NOT is_merged AND '_ancestry' IN input_tables AND '_leaks' IN (SELECT name FROM due_steps);

-- Up to there, a row is needed if the child lost the block, or if another row names it. The last one says where the
-- next process's ids begin.
SELECT 'INSERT INTO needed_copies
        SELECT object_id FROM input_leaks
        WHERE object_id <= (SELECT last_id FROM skipping) AND kind <> ''reachable'';
        INSERT OR IGNORE INTO needed_copies
        SELECT held_by FROM input_leaks WHERE object_id IN needed_copies AND held_by NOTNULL
        UNION SELECT held_by FROM input_leaks WHERE object_id > (SELECT last_id FROM skipping) AND held_by NOTNULL
        UNION SELECT ifnull(max(object_id), 0) FROM input_leaks;'
       || iif('_errors' IN input_tables,
              'INSERT OR IGNORE INTO needed_copies SELECT object_id FROM input._errors WHERE object_id NOTNULL;', '')
       || 'INSERT INTO dropped_by_site
           SELECT (SELECT new FROM new_ids_sites WHERE old = site_id), count(*), sum(size) FROM input_leaks
           WHERE object_id <= (SELECT last_id FROM skipping) AND object_id NOT IN needed_copies
           GROUP BY site_id' AS statement
FROM skipping
WHERE last_id;
