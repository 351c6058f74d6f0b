-- `_leaks` in a packed profile. See objects.sql.
SELECT o.id AS object_id, g.site_id, t.size, t.leak_kind AS kind, o.held_by, t.root,
       CAST(t.size + g.held_bytes + o.more_held AS INTEGER) AS retained_bytes
FROM _packed_objects o, _object_groups g, _object_traits t
WHERE g.first_id = o.id - o.past_first AND o.id BETWEEN g.first_id AND g.first_id + g.id_span
  AND t.id = +o.traits_id AND t.lifetime IS NULL AND t.kind IN ('heap', 'pool')
