-- The dependences between a loop's iterations; needs --collect=loops.
-- caveat: These are observations of one run, and values carried in registers are not seen.
-- param loop=: The loop's id. By default, the costliest that carried a value.
-- param limit=20: How many rows to show.
-- empty: There is no such loop, or nothing went through memory between its iterations.
SELECT loop_id AS loop, kind, place(source_function, source_file, source_line) AS source,
       place(sink_function, sink_file, sink_line) AS sink, count, min_distance, max_distance, on_stack
FROM dependences
WHERE loop_id = coalesce(:loop, (SELECT id FROM loops WHERE carried ORDER BY total_instructions DESC, id LIMIT 1))
ORDER BY kind, count DESC, source, sink
LIMIT :limit;
