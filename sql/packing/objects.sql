-- `_objects` in a packed profile, whose tables memq/tables/heap/packer.h describes. The casts make the columns compare
-- with text as a table's do.
--
-- The first condition finds an object's group. The other two always hold, and let SQLite go the other way: from a site,
-- or from the zone of a constant address, to the groups, and from each of those to a short range of ids.
SELECT o.id, t.kind, t.name, o.address, t.size, g.site_id, t.thread_id,
       CAST(g.allocated_at + o.delay AS INTEGER) AS allocated_at,
       CAST(g.allocated_at + o.delay + t.lifetime AS INTEGER) AS freed_at, o.previous_id,
       t.reads, t.writes, t.read_bytes, t.written_bytes, t.unwritten_bytes, t.untouched_bytes, t.unread_bytes,
       t.undefined_bytes, t.partly_defined_bytes, t.resident_bytes
FROM _packed_objects o, _object_groups g
LEFT JOIN _object_traits t ON t.id = +o.traits_id
WHERE g.first_id = o.id - o.past_first
  AND g.zone = o.address >> 16 AND o.id BETWEEN g.first_id AND g.first_id + g.id_span
