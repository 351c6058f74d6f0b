-- Makes `leaks` small in the copy of a profile that goes into an HTML report. The notable blocks keep their rows,
-- and their ids are added to the table `kept`. The others are folded, so that sums and counts stay exact.

-- What a folded block still says. Retained bytes add up only over the heads of structures. No object has the id 0.
CREATE TEMP VIEW outline AS
SELECT object_id, site_id, size, kind, iif(held_by IS NULL, NULL, 0) AS held_by, root,
       iif(held_by IS NULL OR kind = 'definite', retained_bytes, NULL) AS retained_bytes, process_id
FROM _leaks;

CREATE TEMP TABLE folded AS
SELECT site_id, size, kind, held_by, root, retained_bytes, process_id, count(*) AS objects, min(object_id) AS oldest
FROM outline
GROUP BY 1, 2, 3, 4, 5, 6, 7;

INSERT OR IGNORE INTO kept SELECT object_id FROM _leaks ORDER BY size DESC, object_id LIMIT 10000;
INSERT OR IGNORE INTO kept
SELECT object_id FROM _leaks ORDER BY held_by IS NULL DESC, retained_bytes DESC, object_id LIMIT 2000;

-- An example from each large site, and as far as room allows the paths that hold those and the largest blocks.
WITH RECURSIVE path(id) AS (
    SELECT * FROM (SELECT min(oldest) FROM folded GROUP BY site_id, kind ORDER BY sum(size * objects) DESC LIMIT 2000)
    UNION SELECT * FROM (SELECT id FROM kept CROSS JOIN _leaks ON object_id = id ORDER BY size DESC, id LIMIT 2000)
    UNION SELECT held_by FROM path JOIN _leaks ON object_id = id WHERE held_by IS NOT NULL
    LIMIT 20000
)
INSERT OR IGNORE INTO kept SELECT id FROM path;

CREATE TABLE _kept_leaks(object_id INTEGER PRIMARY KEY, site_id INTEGER, size INTEGER, kind TEXT, held_by INTEGER,
                         root TEXT, retained_bytes INTEGER, process_id INTEGER);
INSERT INTO _kept_leaks
SELECT object_id, site_id, size, kind, held_by, root, retained_bytes, process_id FROM _leaks WHERE object_id IN kept;

CREATE TABLE _folded_leaks(site_id INTEGER, size INTEGER, kind TEXT, held_by INTEGER, root TEXT,
                           retained_bytes INTEGER, process_id INTEGER, objects INTEGER);
INSERT INTO _folded_leaks
SELECT site_id, size, kind, held_by, root, retained_bytes, process_id, sum(objects)
FROM (SELECT site_id, size, kind, held_by, root, retained_bytes, process_id, objects FROM folded
      UNION ALL
      SELECT site_id, size, kind, held_by, root, retained_bytes, process_id, -1 FROM outline WHERE object_id IN kept)
GROUP BY 1, 2, 3, 4, 5, 6, 7
HAVING sum(objects) > 0;

CREATE TABLE _counter(n INTEGER PRIMARY KEY);
WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < 9999)
INSERT INTO _counter SELECT n FROM counter;

-- Each folded row becomes as many as it stands for, counted in two digits of base 10,000.
DROP TABLE _leaks;
CREATE VIEW _leaks AS
SELECT * FROM _kept_leaks
UNION ALL
SELECT CAST(NULL AS INTEGER), f.site_id, f.size, f.kind, f.held_by, f.root, f.retained_bytes, f.process_id
FROM _folded_leaks f
CROSS JOIN _counter high ON high.n <= f.objects / 10000
CROSS JOIN _counter low ON low.n < f.objects - high.n * 10000;

INSERT INTO notices(kind, message)
SELECT 'leaks_capped', 'Smaller blocks that count in this report''s `leaks` but have no id, so that a path of holders '
                       || 'ends there: ' || sum(objects) || '. The profile itself has them all.'
FROM _folded_leaks;
