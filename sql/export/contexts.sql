-- The tree of calls and loops, as frames and then as stacks. Frame 0 stands for the calls that have no row.
SELECT 0, '(other calls)', NULL, NULL, NULL, NULL, 0, 0, 0
UNION ALL
SELECT c.id,
       iif(c.kind = 'loop', ifnull(nullif(place('loop', c.file, c.line), 'loop'), 'loop #' || c.loop_id), c.function),
       c.file, c.line, f.module, f.address, 0, 0, 0
FROM contexts c LEFT JOIN functions f ON f.id = c.function_id
ORDER BY 1;

WITH RECURSIVE
-- The join supplies the columns that a profile of format 1 lacks.
node AS MATERIALIZED (
    SELECT id, parent_id, instructions, ifnull(omitted_instructions, 0) AS omitted, entries, allocs, allocated_bytes,
           reads, writes, read_bytes, written_bytes
    FROM contexts NATURAL LEFT JOIN (SELECT NULL AS allocs, NULL AS allocated_bytes, NULL AS omitted_instructions)),
path(id, ids) AS (
    SELECT id, id FROM node WHERE parent_id IS NULL
    UNION ALL
    SELECT node.id, node.id || ',' || path.ids FROM path JOIN node ON node.parent_id = path.id)
SELECT iif(own, '[', '[0,') || ids || ']', iif(own, instructions - omitted, omitted) AS instructions,
       own * entries AS entries, own * allocs AS allocs, own * allocated_bytes AS allocated_bytes,
       own * reads AS reads, own * writes AS writes, own * read_bytes AS read_bytes,
       own * written_bytes AS written_bytes
FROM path CROSS JOIN node USING (id) CROSS JOIN (SELECT 1 AS own UNION ALL SELECT 0)
WHERE own OR omitted
ORDER BY id, own DESC;
