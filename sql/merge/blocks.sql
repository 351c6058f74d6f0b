-- Leaves one row in `leaks` for a block that forked processes have copies of, and makes the live totals agree.
--
-- A block's owner is the run that allocated it. A child's copy counts only if the child lost it, or if the owner is not
-- here. Of the rows that are left, the one with the worst kind stays.

-- The ids that each ancestor of a process gave out, and those of each ancestor that is here.
CREATE TEMP TABLE id_ranges AS
SELECT process_id, forks_back, run_id AS owner, base_object_id, last_object_id,
       lag(last_object_id, 1, base_object_id) OVER (PARTITION BY process_id ORDER BY forks_back DESC) AS after_id
FROM _ancestry;
DELETE FROM id_ranges WHERE owner NOT IN (SELECT run_id FROM _ancestry WHERE forks_back);
CREATE INDEX id_ranges_by_process ON id_ranges(process_id);

CREATE TEMP VIEW copies AS
SELECT object_id, owner, object_id - r.base_object_id AS local_id, site_id, size, l.kind, NOT forks_back AS is_owned,
       forks_back AND object_id - r.base_object_id <= ifnull(runs.objects, 0)
       AND ifnull(l.kind = 'reachable', true) AS is_only_inherited,
       runs.process_id AS owning_process, object_id - r.base_object_id + runs.base_object_id AS original_id
FROM _leaks l
CROSS JOIN id_ranges r ON r.process_id = l.process_id AND object_id > after_id AND object_id <= last_object_id
LEFT JOIN runs ON run_id = owner
WHERE EXISTS (SELECT 1 FROM id_ranges);

-- `new` is the row that stands for the block instead, if there is one.
CREATE TEMP TABLE dropped(old INTEGER PRIMARY KEY, new INTEGER);
CREATE TEMP TABLE rivals AS SELECT * FROM copies WHERE NOT is_owned AND NOT is_only_inherited;
INSERT INTO rivals
SELECT * FROM copies
WHERE EXISTS (SELECT 1 FROM rivals) AND is_owned AND (owner, local_id) IN (SELECT owner, local_id FROM rivals);
INSERT INTO dropped
SELECT object_id, stays
FROM (SELECT object_id, is_owned, first_value(is_owned) OVER block AS owner_stays,
             first_value(object_id) OVER block AS stays
      FROM rivals
      WINDOW block AS (PARTITION BY owner, local_id, site_id, size
                       ORDER BY kind IS 'definite' DESC, kind IS 'indirect' DESC, kind IS 'possible' DESC,
                                kind IS 'suppressed' DESC, is_owned DESC, kind IS NULL, object_id))
-- A run that is merged twice counts twice.
WHERE object_id <> stays AND NOT (is_owned AND owner_stays)
ORDER BY object_id;

INSERT INTO dropped
SELECT object_id, (SELECT ifnull((SELECT new FROM dropped WHERE old = original_id), original_id) FROM _leaks original
                   WHERE original.object_id = original_id AND original.process_id = owning_process)
FROM copies WHERE is_only_inherited;

INSERT INTO dropped_by_site
SELECT site_id, count(*), sum(size) FROM dropped CROSS JOIN _leaks ON object_id = old GROUP BY site_id;
UPDATE _sites SET live_objects = live_objects - objects, live_bytes = live_bytes - bytes
FROM (SELECT site_id, sum(objects) AS objects, sum(bytes) AS bytes FROM dropped_by_site GROUP BY site_id)
WHERE id = site_id;
UPDATE process SET live_objects = live_objects - objects, live_bytes = live_bytes - bytes
FROM (SELECT sum(objects) AS objects, sum(bytes) AS bytes
      FROM dropped_by_site JOIN _sites ON id = site_id WHERE kind = 'heap')
WHERE objects NOTNULL;

DELETE FROM _leaks WHERE object_id IN (SELECT old FROM dropped);
-- A possible leak, suppressed or not, may hang on a block that it holds itself in another process, and a path must not
-- go in a circle.
UPDATE _leaks SET held_by = iif(kind IN ('possible', 'suppressed'), NULL, new) FROM dropped WHERE held_by = old;
UPDATE _errors SET object_id = new FROM dropped WHERE object_id = old AND new NOTNULL;
UPDATE _process_errors SET object_id = new FROM dropped WHERE object_id = old AND new NOTNULL;
