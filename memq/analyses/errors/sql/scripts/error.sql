-- The stacks of a memory error: its own, and its block's allocation and free.
-- param id=1: The error's id in `errors`, which needs --collect=errors.
-- empty: There is no such error.
WITH stacks(position, event, stack_id) AS (
    SELECT 1, kind, stack_id FROM errors WHERE id = :id
    UNION ALL
    SELECT 2, 'freed', free_stack_id FROM errors WHERE id = :id
    UNION ALL
    SELECT 3, 'allocated', s.stack_id FROM errors e JOIN sites s ON s.id = e.site_id WHERE e.id = :id
)
SELECT s.event, f.depth, place(f.function, f.file, f.line) AS place, short_path(f.module) AS module
FROM stacks s JOIN frames f ON f.stack_id = s.stack_id
ORDER BY s.position, f.depth;
