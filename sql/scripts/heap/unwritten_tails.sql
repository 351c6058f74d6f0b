-- Blocks whose last bytes were never written: buffers larger than their use.
-- param min_bytes=1024: The shortest tail to show.
-- param limit=20: How many rows to show.
-- shares: of_peak_heap
WITH tails AS (
    SELECT o.id, place(o.function, o.file, o.line) AS place, o.size,
           iif(sum(s.size) = o.size,
               o.size - max(iif(s.written, s.byte_offset + s.size, 0)),
               -- Where runs are missing, only the last is certain.
               max(s.size * (NOT s.written AND s.byte_offset + s.size = o.size))) AS tail_bytes
    FROM objects o
    CROSS JOIN shadow s ON s.object_id = o.id
    WHERE o.size >= :min_bytes AND o.unwritten_bytes >= :min_bytes
    GROUP BY o.id
)
SELECT id AS object, place, size, tail_bytes,
       round(1.0 * tail_bytes / (SELECT peak_bytes FROM process), 6) AS of_peak_heap
FROM tails
WHERE tail_bytes >= :min_bytes
ORDER BY tail_bytes DESC, id
LIMIT :limit;
