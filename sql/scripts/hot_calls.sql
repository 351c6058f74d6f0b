-- Call edges under which the most instructions run.
-- param function=*: Only edges whose caller or callee matches this GLOB pattern.
-- param limit=20: How many rows to show.
SELECT caller, callee, calls, total_instructions,
       percent(total_instructions, (SELECT instructions FROM process)) AS share
FROM call_edges
WHERE caller GLOB :function OR callee GLOB :function
ORDER BY total_instructions DESC, caller_id, callee_id
LIMIT :limit;
