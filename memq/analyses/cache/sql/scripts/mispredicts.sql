-- Source lines with the most mispredicted branches; needs --collect=cache.
-- param limit=20: How many rows to show.
-- shares: of_branches
SELECT place(function, file, line) AS place, sum(mispredicts) AS mispredicts, sum(branches) AS branches,
       round(1.0 * sum(mispredicts) / sum(branches), 6) AS of_branches
FROM line_misses
WHERE branches
GROUP BY function, file, line
ORDER BY sum(mispredicts) DESC, place
LIMIT :limit;
