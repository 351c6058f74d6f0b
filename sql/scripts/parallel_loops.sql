-- Loops that carried no value in this run, by share of work; needs --collect=loops.
-- A loop that `reuses` memory (war, waw) first needs a copy of it for each thread. `speedup` is the most that
-- the whole program could gain, by Amdahl's law: an entry of the loop still takes as long as its longest iteration.
-- Under recursion, only the outermost entry is spread.
-- caveat: These are observations of one run, and values carried in registers are not seen.
-- param cores=: The cores to spread them over. By default, one for each iteration.
-- param limit=20: How many rows to show.
-- shares: share
WITH candidates AS (
    SELECT l.*, 1.0 * l.total_instructions / p.instructions AS share, 1.0 * l.span_instructions / p.instructions AS span
    FROM loops l, process p
    WHERE NOT l.carried AND l.iterations > l.entries
    ORDER BY l.total_instructions DESC, l.id
    LIMIT :limit
)
SELECT id AS loop, place(function, file, line) AS place, depth, round(share, 6) AS share, entries,
       round(1.0 * iterations / entries, 1) AS trips,
       round(1 / (1 - share + max(span, ifnull(share / max(1, :cores), 0))), 2) AS speedup,
       (SELECT group_concat(kind) FROM (SELECT DISTINCT kind FROM _dependences WHERE loop_id = c.id ORDER BY kind))
           AS reuses
FROM candidates c
ORDER BY total_instructions DESC, id;
