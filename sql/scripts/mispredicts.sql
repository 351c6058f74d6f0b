-- Source lines with the most mispredicted branches; needs --collect=cache.
-- param limit=20: How many rows to show.
SELECT place(function, file, line) AS place, sum(mispredicts) AS mispredicts, sum(branches) AS branches,
       percent(sum(mispredicts), sum(branches)) AS of_branches
FROM line_misses
WHERE branches
GROUP BY function, file, line
ORDER BY sum(mispredicts) DESC, place
LIMIT :limit;
