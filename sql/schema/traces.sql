-- The latest 100,000 writes to what --trace-writes or .trace names, by the program or by the kernel. Its Place is
-- the innermost frame outside the runtime libraries.
-- extends: _traced_writes, _places
CREATE VIEW traced_writes AS
SELECT w.id, w.at, w.thread_id, w.address, w.object_id, w.target, p.function, p.file, p.line, w.stack_id,
       ifnull(w.old_integer, w.old_bytes) AS old_value,  -- INTEGER: The whole target's, before the write. A blob
       -- if it has over 8 bytes. NULL if a system call wrote it that began before the trace.
       ifnull(w.new_integer, w.new_bytes) AS new_value  -- INTEGER: Likewise, after the write.
FROM _traced_writes w CROSS JOIN _places p ON p.id = w.place_id;
