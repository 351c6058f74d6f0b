-- Call edges under which the most instructions run.
-- param function=*: Only edges whose caller or callee matches this GLOB pattern.
-- param limit=20: How many rows to show.
-- shares: share
SELECT caller, callee, calls, total_instructions,
       round(1.0 * total_instructions / (SELECT instructions FROM process), 6) AS share
FROM call_edges
WHERE caller GLOB :function OR callee GLOB :function
ORDER BY total_instructions DESC, caller_id, callee_id
LIMIT :limit;
