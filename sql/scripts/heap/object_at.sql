-- The objects that hold, or once held, an address; the latest first.
-- param address=: The address, such as 0x4a3b040. By default, that of the largest heap object.
-- param limit=20: How many rows to show.
-- empty: No object that has a row ever held that address.
WITH wanted(address) AS MATERIALIZED (
    SELECT coalesce(:address,
                    (SELECT address FROM objects WHERE kind = 'heap' ORDER BY size DESC, id LIMIT 1))
)
SELECT o.id AS object, o.kind, coalesce(o.name, place(o.function, o.file, o.line)) AS place, o.size,
       wanted.address - o.address AS byte_offset, iif(o.freed_at IS NULL, 'live', 'freed') AS state
FROM wanted, objects o
WHERE o.address <= wanted.address AND wanted.address < o.address + o.size
ORDER BY o.id DESC
LIMIT :limit;
