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
    SELECT id, parent_id, total_instructions NOTNULL AS is_in_tree, entries, instructions, allocs, allocated_bytes,
           reads, writes, read_bytes, written_bytes, omitted_instructions, omitted_allocs, omitted_allocated_bytes,
           omitted_reads, omitted_writes, omitted_read_bytes, omitted_written_bytes
    FROM contexts NATURAL LEFT JOIN (
        SELECT NULL AS allocs, NULL AS allocated_bytes, NULL AS omitted_instructions, NULL AS omitted_allocs,
               NULL AS omitted_allocated_bytes, NULL AS omitted_reads, NULL AS omitted_writes,
               NULL AS omitted_read_bytes, NULL AS omitted_written_bytes)),
path(id, ids) AS (
    SELECT id, id FROM node WHERE parent_id IS NULL
    UNION ALL
    SELECT node.id, node.id || ',' || path.ids FROM path JOIN node ON node.parent_id = path.id)
-- Omitted work is shown once, under its callers. Only its calls are taken from the overflow.
SELECT iif(own, '[', '[0,') || ids || ']',
       iif(own, is_in_tree * instructions, omitted_instructions) AS instructions, own * entries AS entries,
       iif(own, is_in_tree * allocs, omitted_allocs) AS allocs,
       iif(own, is_in_tree * allocated_bytes, omitted_allocated_bytes) AS allocated_bytes,
       iif(own, is_in_tree * reads, omitted_reads) AS reads,
       iif(own, is_in_tree * writes, omitted_writes) AS writes,
       iif(own, is_in_tree * read_bytes, omitted_read_bytes) AS read_bytes,
       iif(own, is_in_tree * written_bytes, omitted_written_bytes) AS written_bytes
FROM path CROSS JOIN node USING (id) CROSS JOIN (SELECT 1 AS own UNION ALL SELECT 0)
WHERE own OR omitted_instructions OR omitted_allocs OR omitted_reads OR omitted_writes
ORDER BY id, own DESC;
