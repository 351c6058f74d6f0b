-- A loop's verdict, and what joins its iterations; needs --collect=loops.
-- caveat: These are observations of one run; other input may reveal other dependences.
-- param loop=: The loop's id. By default, the costliest that is serial, or else that carried a value.
-- param limit=20: How many rows to show.
-- empty: There is no such loop.
WITH chosen AS (
    -- The joins with NULLs supply the columns that a profile of format 1 lacks.
    SELECT id, verdict, reason FROM loops NATURAL LEFT JOIN (SELECT NULL AS verdict, NULL AS reason)
    WHERE ifnull(id = :loop, verdict = 'serial' OR carried)
    ORDER BY verdict IS 'serial' DESC, total_instructions DESC, id
    LIMIT 1
),
found AS (
    SELECT *, place(source_function, source_file, source_line) AS source,
           place(sink_function, sink_file, sink_line) AS sink
    FROM dependences NATURAL LEFT JOIN (SELECT 'memory' AS via, NULL AS variable)
    WHERE loop_id = (SELECT id FROM chosen)
)
SELECT id AS loop, kind, source, sink, count, min_distance, max_distance, on_stack, via, variable,
       ifnull(verdict, 'unknown') || ifnull(': ' || reason, '') AS verdict
FROM chosen LEFT JOIN found
ORDER BY kind, count DESC, source, sink
LIMIT :limit;
