-- Functions that execute the most instructions themselves.
-- param limit=20: How many rows to show.
-- shares: share
SELECT name, instructions, round(1.0 * instructions / (SELECT instructions FROM process), 6) AS share,
       total_instructions, calls, short_path(module) AS module
FROM functions
WHERE NOT EXISTS (SELECT 1 FROM _accesses LIMIT 0)  -- A native run is told that it cannot know.
ORDER BY instructions DESC, id
LIMIT :limit;
