-- Adds the open profile, which the user called :name, as far as the tables that come before its sites.

INSERT OR REPLACE INTO last_ids VALUES
    ('processes', (SELECT ifnull(max(id), 0) FROM main.processes)),
    ('threads', (SELECT ifnull(max(id), 0) FROM main.threads)),
    ('phases', (SELECT ifnull(max(id), 0) FROM main.phases)),
    ('contexts', (SELECT ifnull(max(id), 0) FROM main.contexts)),
    -- An error may name an object that was freed, and so is no leak.
    ('_leaks', max((SELECT ifnull(max(object_id), 0) FROM main._leaks),
                   (SELECT ifnull(max(object_id), 0) FROM main._process_errors)));

SELECT statement FROM due_steps WHERE position < (SELECT rowid FROM tables WHERE name = '_sites') ORDER BY position;
