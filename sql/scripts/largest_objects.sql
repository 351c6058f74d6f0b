-- The largest objects, live or freed.
-- param kind=heap: heap, pool, mmap, stack or global.
-- param limit=20: How many rows to show.
SELECT id AS object, site_id AS site, place(function, file, line) AS place, size,
       hex_address(address) AS address, iif(freed_at IS NULL, 'live', 'freed') AS state, reads, writes
FROM objects
WHERE kind = :kind
ORDER BY size DESC, id
LIMIT :limit;
