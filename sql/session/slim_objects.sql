-- Makes `objects` small in the copy of a profile that goes into an HTML report. It keeps those in the table
-- `kept`, those that have an id in `leaks`, the largest, and those freed last.
INSERT OR IGNORE INTO kept SELECT object_id FROM _leaks WHERE object_id IS NOT NULL;
INSERT OR IGNORE INTO kept SELECT id FROM _objects ORDER BY kind IN ('heap', 'pool'), size DESC, id LIMIT 10000;
INSERT OR IGNORE INTO kept SELECT id FROM _objects WHERE freed_at IS NOT NULL ORDER BY freed_at DESC LIMIT 20000;

CREATE TEMP TABLE kept_objects AS SELECT * FROM _objects WHERE id IN kept;
CREATE TEMP TABLE left_out AS
SELECT whole.objects - part.objects AS objects, whole.freed - part.freed AS freed
FROM (SELECT count(*) AS objects, count(freed_at) AS freed FROM _objects) whole,
     (SELECT count(*) AS objects, count(freed_at) AS freed FROM kept_objects) part;

-- Emptying a table is much faster than deleting most of its rows.
DELETE FROM _objects;
INSERT INTO _objects SELECT * FROM kept_objects;
DELETE FROM shadow WHERE object_id NOT IN kept;

DROP TABLE IF EXISTS pointers;
UPDATE _tables SET unavailable = 'a report of so many objects has no `pointers`; query the profile itself'
WHERE name = 'pointers' AND unavailable IS NULL;

UPDATE process SET dropped_objects = dropped_objects + (SELECT freed FROM left_out);
INSERT INTO notices(kind, message)
SELECT 'objects_capped', 'Smaller objects that this report leaves out of `objects`: ' || objects
                         || '. The profile itself has them all.'
FROM left_out;
