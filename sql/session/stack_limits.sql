-- The limits on one profile's stacks, in calls; 0 stands for whole stacks. It is a subquery, in which the names
-- that start with `its_` are that profile's tables.
WITH stated(calls) AS MATERIALIZED (
    -- Older profiles lack the column. They always had a limit, by default 12.
    SELECT (SELECT (SELECT stack_limit FROM its_processes WHERE id = run.id) FROM (SELECT NULL AS stack_limit))
    FROM its_processes run),
-- Their limit shows in the stacks that reached it.
longest AS (SELECT frame_ids FROM its_stacks ORDER BY length(frame_ids) DESC LIMIT 100)
SELECT DISTINCT coalesce(
    calls,
    (SELECT 12 FROM stated WHERE calls IS NOT NULL),  -- Merged with newer ones, whose stacks would mislead.
    (SELECT max((SELECT count(*) FROM json_each(frame_ids) item CROSS JOIN its_frames f ON f.id = item.value
                 WHERE NOT f.inlined))
     FROM longest),
    12) AS calls,
    (SELECT instructions ISNULL FROM its_processes) AS is_native
FROM stated
