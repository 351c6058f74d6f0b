-- The columns are the sample types. The first four are named as in Go's heap profiles.
SELECT k.frame_ids, s.allocs AS alloc_objects, s.allocated_bytes AS alloc_space,
       s.live_objects AS inuse_objects, s.live_bytes AS inuse_space, s.bytes_at_peak AS peak_space,
       s.reads AS reads, s.writes AS writes, s.read_bytes AS read_bytes, s.written_bytes AS written_bytes
FROM sites s JOIN _stacks k ON k.id = s.stack_id
WHERE s.kind = 'heap'
ORDER BY s.id;
