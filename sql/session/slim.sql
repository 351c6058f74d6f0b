-- Drops the rows of the least notable objects from a copy of a profile, to make an HTML report small.
-- Every sum and count over `leaks` stays exact, but for retained_bytes.
CREATE TEMP TABLE folded AS
SELECT site_id, kind, root, size, held_by IS NOT NULL AS is_held, count(*) AS objects, min(object_id) AS oldest
FROM _leaks
GROUP BY site_id, kind, root, size, is_held;

-- `kept` starts with the objects that errors name.
INSERT OR IGNORE INTO kept SELECT id FROM _objects ORDER BY kind IN ('heap', 'pool'), size DESC, id LIMIT 10000;
INSERT OR IGNORE INTO kept SELECT id FROM _objects WHERE freed_at IS NOT NULL ORDER BY freed_at DESC LIMIT 5000;
INSERT OR IGNORE INTO kept SELECT object_id FROM _leaks ORDER BY held_by IS NULL DESC, retained_bytes DESC LIMIT 2000;

-- An example from each large site, and as far as room allows the paths that hold those and the largest objects.
WITH RECURSIVE path(id) AS (
    SELECT * FROM (SELECT min(oldest) FROM folded GROUP BY site_id, kind ORDER BY sum(size * objects) DESC LIMIT 2000)
    UNION SELECT * FROM (SELECT object_id FROM kept JOIN _leaks ON object_id = id ORDER BY size DESC, id LIMIT 2000)
    UNION SELECT held_by FROM path JOIN _leaks ON object_id = id WHERE held_by IS NOT NULL
    LIMIT 20000
)
INSERT OR IGNORE INTO kept SELECT id FROM path;

INSERT INTO notices
SELECT 'objects_capped',
       printf('Smaller objects that this report leaves out of `objects`: %d. They still count in `leaks`, with no id, ' ||
              'and a path of holders ends at one. The profile itself has them all.', count(*) - (SELECT count(*) FROM kept))
FROM _objects;

UPDATE process
SET dropped_objects = dropped_objects + (SELECT count(*) FROM _objects WHERE freed_at IS NOT NULL AND id NOT IN kept);

-- Emptying a table is much faster than deleting most of its rows.
CREATE TEMP TABLE kept_objects AS SELECT * FROM _objects WHERE id IN kept;
DELETE FROM _objects;
INSERT INTO _objects SELECT * FROM kept_objects;
DELETE FROM shadow WHERE object_id NOT IN kept;

DROP TABLE IF EXISTS pointers;
UPDATE _tables SET unavailable = 'a report of so many objects has no `pointers`; query the profile itself'
WHERE name = 'pointers' AND unavailable IS NULL;

CREATE TABLE _kept_leaks(object_id INTEGER PRIMARY KEY, site_id INTEGER, size INTEGER, kind TEXT, held_by INTEGER,
                         root TEXT, retained_bytes INTEGER);
INSERT INTO _kept_leaks
SELECT object_id, site_id, size, kind, held_by, root, retained_bytes FROM _leaks WHERE object_id IN kept;

CREATE TABLE _folded_leaks AS
SELECT site_id, kind, root, size, is_held, sum(objects) AS objects
FROM (SELECT site_id, kind, root, size, is_held, objects FROM folded
      UNION ALL SELECT site_id, kind, root, size, held_by IS NOT NULL, -1 FROM _kept_leaks)
GROUP BY site_id, kind, root, size, is_held
HAVING sum(objects) > 0;

CREATE TABLE _counter(n INTEGER PRIMARY KEY);
WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < 9999)
INSERT INTO _counter SELECT n FROM counter;

-- Each folded row becomes as many as it stands for, counted in two digits of base 10,000. No object has the id 0.
DROP TABLE _leaks;
CREATE VIEW _leaks AS
SELECT * FROM _kept_leaks
UNION ALL
SELECT CAST(NULL AS INTEGER), f.site_id, f.size, f.kind, CAST(iif(f.is_held, 0, NULL) AS INTEGER), f.root,
       CAST(NULL AS INTEGER)
FROM _folded_leaks f
CROSS JOIN _counter high ON high.n <= f.objects / 10000
CROSS JOIN _counter low ON low.n < f.objects - high.n * 10000;
