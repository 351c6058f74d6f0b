-- The tree of calls, hottest first.
-- param min_percent=1: The smallest share of all instructions to show.
-- param function=: Start at the contexts of functions that match this GLOB pattern. By default, at the roots.
-- param limit=100: How many rows to show.
-- shares: total, self
WITH RECURSIVE
large AS MATERIALIZED (
    -- The join supplies the columns that a profile of format 1 lacks.
    SELECT * FROM contexts NATURAL LEFT JOIN (SELECT NULL AS allocs, NULL AS allocated_bytes)
    WHERE 100.0 * total_instructions >= :min_percent * (SELECT instructions FROM process)
),
tree(id, depth, total) AS (
    SELECT id, 0, total_instructions FROM large
    WHERE iif(:function IS NULL, parent_id IS NULL, kind = 'function' AND function GLOB :function)
    UNION ALL
    SELECT large.id, depth + 1, total_instructions FROM tree JOIN large ON large.parent_id = tree.id
    ORDER BY 2 DESC, 3 DESC, 1
    LIMIT :limit
),
numbered AS MATERIALIZED (SELECT row_number() OVER () AS position, id, depth FROM tree)
SELECT printf('%*s', 2 * n.depth, '') || iif(c.kind = 'loop', 'loop in ', '')
           || place(c.function, c.file, c.line) AS context,
       c.id, c.thread_id AS thread,
       round(1.0 * c.total_instructions / p.instructions, 6) AS total,
       round(1.0 * c.instructions / p.instructions, 6) AS self,
       c.entries, c.allocs, c.allocated_bytes
FROM numbered n JOIN large c ON c.id = n.id, process p
ORDER BY n.position;
