-- The largest objects, live or freed.
-- param kind=heap: Any of heap, pool, mmap, stack and global.
-- param limit=20: How many rows to show.
-- choices kind: heap, pool, mmap, stack, global
SELECT id AS object, site_id AS site, place(function, file, line) AS place, size,
       hex_address(address) AS address, iif(freed_at IS NULL, 'live', 'freed') AS state, reads, writes
FROM objects
WHERE instr(:kind, kind)
ORDER BY size DESC, id
LIMIT :limit;
