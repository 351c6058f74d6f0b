-- Functions that execute the most instructions themselves.
-- param limit=20: How many rows to show.
SELECT name, instructions, percent(instructions, (SELECT instructions FROM process)) AS share,
       total_instructions, calls, short_path(module) AS module
FROM functions
ORDER BY instructions DESC, id
LIMIT :limit;
