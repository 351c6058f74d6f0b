-- What each thread executed and allocated, and how deep its stack went.
-- param limit=20: How many rows to show.
-- shares: share
SELECT id AS thread, name, instructions, round(1.0 * instructions / (SELECT instructions FROM process), 6) AS share,
       allocs, allocated_bytes, peak_stack_bytes
FROM threads
ORDER BY instructions DESC, allocated_bytes DESC, id
LIMIT :limit;
