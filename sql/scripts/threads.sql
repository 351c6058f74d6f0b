-- What each thread executed and allocated, and how deep its stack went.
-- param limit=20: How many rows to show.
SELECT id AS thread, name, instructions, percent(instructions, (SELECT instructions FROM process)) AS share,
       allocs, allocated_bytes, peak_stack_bytes
FROM threads
ORDER BY instructions DESC, id
LIMIT :limit;
