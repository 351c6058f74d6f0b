-- Loops that could have run in parallel, by share of work; needs --collect=loops.
-- `clause` is what OpenMP needs for a `private` or `reduction` loop. `speedup` is the most that the whole program
-- could gain, by Amdahl's law: an entry of the loop still takes as long as its longest iteration. Under recursion,
-- only the outermost entry is spread. `reuses` has the kinds of dependence that a copy for each thread removes.
-- caveat: These are observations of one run; other input may reveal other dependences.
-- param cores=: The cores to spread them over. By default, one for each iteration.
-- param limit=20: How many rows to show.
-- empty: No loop has the verdict parallel, private or reduction. A profile of memq 0.1.0 has no verdicts.
-- shares: share
WITH candidates AS (
    SELECT *, 1.0 * total_instructions / (SELECT instructions FROM process) AS share,
           1.0 * span_instructions / (SELECT instructions FROM process) AS span
    -- The join supplies the columns that a profile of format 1 lacks.
    FROM loops NATURAL LEFT JOIN (SELECT NULL AS verdict, NULL AS clause)
    WHERE verdict IN ('parallel', 'private', 'reduction')
    ORDER BY total_instructions DESC, id
    LIMIT :limit
)
SELECT id AS loop, place(function, file, line) AS place, verdict, depth, round(share, 6) AS share, entries,
       round(1.0 * iterations / entries, 1) AS trips,
       round(1 / (1 - share + max(span, ifnull(share / max(1, :cores), 0))), 2) AS speedup,
       (SELECT group_concat(kind)
        FROM (SELECT DISTINCT kind FROM _dependences WHERE loop_id = c.id AND kind <> 'raw' ORDER BY kind)) AS reuses,
       clause
FROM candidates c
ORDER BY total_instructions DESC, id;
