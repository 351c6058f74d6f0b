-- The globals, stacks and registers that keep the most bytes alive.
-- A block that several of them reach counts for one: a global if it can, and then the nearest.
-- param limit=20: How many rows to show.
-- empty: No live block is known to be reachable.
WITH by_site AS (
    SELECT root, site_id, function, file, line, sum(size) AS bytes, count(*) AS objects
    FROM leaks
    WHERE root IS NOT NULL
    GROUP BY root, site_id)
SELECT root, bytes, objects, site_id AS site, place(function, file, line) AS largest_part
-- max() picks the row that the site comes from.
FROM (SELECT root, site_id, function, file, line, max(bytes), sum(bytes) AS bytes, sum(objects) AS objects
      FROM by_site GROUP BY root)
ORDER BY bytes DESC, root
LIMIT :limit;
