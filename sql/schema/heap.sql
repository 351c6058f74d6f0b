-- A client's --alloc-fn replaces this view: see sql/session/alloc_fn.sql.
CREATE VIEW _site_places AS SELECT id AS site_id, place_id FROM _sites;

-- The views below take a Place from here by subqueries, which cost nothing unless their columns are used.
CREATE VIEW _site_lines AS
SELECT s.site_id, p.function, p.file, p.line FROM _site_places s JOIN _places p ON p.id = s.place_id;

-- `memq merge` adds columns to `sites`, so the rest stand in a view of their own.
-- extends: _sites, _places
CREATE VIEW _sites_shown AS
SELECT s.id, ifnull(s.portable_fingerprint, s.fingerprint) AS fingerprint, s.kind, s.stack_id,
       (SELECT group_concat(f.function || ifnull(
                   ' (' || substr(f.file, length(rtrim(f.file, replace(f.file, '/', ''))) + 1) || ':' || f.line || ')',
                   ''), ' < ')
        FROM frames f
        WHERE f.stack_id = s.stack_id) AS stack,  -- TEXT: The stack as one line, innermost frame first.
       (SELECT function FROM _site_lines WHERE site_id = s.id) AS function,
       (SELECT file FROM _site_lines WHERE site_id = s.id) AS file,
       (SELECT line FROM _site_lines WHERE site_id = s.id) AS line,
       s.allocator, s.type, s.allocs, s.frees, s.allocated_bytes, s.live_objects, s.live_bytes, s.peak_bytes,
       s.peak_objects, s.bytes_at_peak, s.objects_at_peak, s.min_size, s.max_size,
       s.reads, s.writes, s.read_bytes, s.written_bytes,
       s.unwritten_bytes, s.untouched_bytes, s.unread_bytes, s.min_lifetime, s.max_lifetime, s.mean_lifetime,
       s.temporary_allocs, s.reallocs, s.realloc_copied_bytes, s.container_growths, s.container_copied_bytes,
       1.0 * s.allocated_bytes / nullif(s.peak_bytes, 0) AS recycling,  -- REAL: allocated_bytes / peak_bytes.
       s.resident_bytes, s.pinned_bytes
FROM _sites s;

-- One row per call stack that allocated. Its Place is the innermost frame outside the runtime libraries,
-- --alloc-fn and nameless functions that only jump on. Counts and byte states cover live and freed objects; the states,
-- only the last of a realloc chain.
-- extends: _sites_shown
CREATE VIEW sites AS SELECT * FROM _sites_shown;

-- One row per heap block, pool block, mapping, thread stack and segment of a module: all live ones, and of
-- the freed ones the latest and the largest. Its Place is its site's.
-- extends: _objects, _places, _sites
CREATE VIEW objects AS
SELECT o.id, o.kind, o.name, o.address, o.size, o.site_id,
       (SELECT function FROM _site_lines WHERE site_id = o.site_id) AS function,
       (SELECT file FROM _site_lines WHERE site_id = o.site_id) AS file,
       (SELECT line FROM _site_lines WHERE site_id = o.site_id) AS line,
       (SELECT allocator FROM _sites WHERE id = o.site_id) AS allocator,
       o.thread_id, o.allocated_at, o.freed_at, o.previous_id, o.reads, o.writes, o.read_bytes, o.written_bytes,
       o.unwritten_bytes, o.untouched_bytes, o.unread_bytes, o.undefined_bytes, o.partly_defined_bytes,
       o.resident_bytes
FROM _objects o;

-- One row per live heap or pool block, with whether and how the program can still reach it. Its Place is its site's.
-- extends: _leaks, _places
CREATE VIEW leaks AS
SELECT l.object_id, l.site_id,
       (SELECT function FROM _site_lines WHERE site_id = l.site_id) AS function,
       (SELECT file FROM _site_lines WHERE site_id = l.site_id) AS file,
       (SELECT line FROM _site_lines WHERE site_id = l.site_id) AS line,
       l.size, l.kind, l.held_by, l.root, l.retained_bytes
FROM _leaks l;

-- One row per thread and allocator function that it called.
-- extends: _thread_allocators
CREATE VIEW thread_allocators AS
SELECT thread_id, allocator, sum(allocs) AS allocs, sum(allocated_bytes) AS allocated_bytes
FROM _thread_allocators
GROUP BY thread_id, allocator;
