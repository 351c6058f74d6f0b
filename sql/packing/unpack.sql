-- Gives a copy of a packed profile plain tables, which can be edited.

DROP VIEW main._objects;
CREATE TABLE main._objects(
    id INTEGER PRIMARY KEY, kind TEXT, name TEXT, address INTEGER, size INTEGER, site_id INTEGER, thread_id INTEGER,
    allocated_at INTEGER, freed_at INTEGER, previous_id INTEGER, reads INTEGER, writes INTEGER, read_bytes INTEGER,
    written_bytes INTEGER, unwritten_bytes INTEGER, untouched_bytes INTEGER, unread_bytes INTEGER,
    undefined_bytes INTEGER, partly_defined_bytes INTEGER, resident_bytes INTEGER);
INSERT INTO main._objects SELECT * FROM unpacked_objects;
CREATE INDEX main.__objects_by_site_id ON _objects(site_id);

DROP VIEW main._leaks;
CREATE TABLE main._leaks(object_id INTEGER PRIMARY KEY, site_id INTEGER, size INTEGER, kind TEXT, held_by INTEGER,
                         root TEXT, retained_bytes INTEGER);
INSERT INTO main._leaks SELECT * FROM unpacked_leaks;

DROP TABLE main._packed_objects;
DROP TABLE main._object_groups;
DROP TABLE main._object_traits;
PRAGMA main.user_version = 1;
