-- The stacks of a memory error: its own, its block's, and its value's origin.
-- param id=1: The error's id in `errors`, which needs --collect=errors.
-- empty: There is no such error.
WITH
-- The join supplies the column that older profiles lack.
chosen AS (
    SELECT kind, stack_id, free_stack_id, site_id, origin_stack_id
    FROM errors NATURAL LEFT JOIN (SELECT NULL AS origin_stack_id)
    WHERE id = :id),
stacks(position, event, stack_id) AS (
    SELECT 1, kind, stack_id FROM chosen
    UNION ALL
    SELECT 2, 'freed', free_stack_id FROM chosen
    UNION ALL
    SELECT 3, 'allocated', s.stack_id FROM chosen e JOIN sites s ON s.id = e.site_id
    UNION ALL
    SELECT 4, 'origin', origin_stack_id FROM chosen)
SELECT s.event, f.depth, place(f.function, f.file, f.line) AS place, short_path(f.module) AS module
FROM stacks s JOIN frames f ON f.stack_id = s.stack_id
ORDER BY s.position, f.depth;
