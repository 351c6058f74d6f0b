-- The tree of calls and loops, hottest first; needs --collect=loops.
-- A working set that is not `exact` was disturbed by another thread, a coroutine or a signal handler.
-- caveat: These are observations of one run; other input may reveal other dependences.
-- param min_percent=1: The smallest share of all instructions to show.
-- param context=: A context's id. By default, the roots of all threads.
-- param limit=100: How many rows to show.
-- shares: total, self
WITH RECURSIVE
large AS MATERIALIZED (
    SELECT * FROM contexts WHERE 100.0 * total_instructions >= :min_percent * (SELECT instructions FROM process)
),
tree(id, depth, total) AS (
    SELECT id, 0, total_instructions FROM large WHERE iif(:context IS NULL, parent_id IS NULL, id = :context)
    UNION ALL
    SELECT large.id, depth + 1, total_instructions FROM tree JOIN large ON large.parent_id = tree.id
    ORDER BY 2 DESC, 3 DESC, 1
    LIMIT :limit
),
-- The join supplies the column that a profile of format 1 lacks.
judged AS MATERIALIZED (SELECT id, carried, verdict FROM loops NATURAL LEFT JOIN (SELECT NULL AS verdict)),
numbered AS MATERIALIZED (SELECT row_number() OVER () AS position, id, depth FROM tree)
SELECT printf('%*s', 2 * n.depth, '') || iif(c.kind = 'loop', 'loop in ', '')
           || place(c.function, c.file, c.line) AS context,
       c.id, c.thread_id AS thread, c.loop_id AS loop,
       round(1.0 * c.total_instructions / p.instructions, 6) AS total,
       round(1.0 * c.instructions / p.instructions, 6) AS self,
       c.entries, c.iterations, c.working_set_bytes, c.working_set_exact AS exact,
       l.carried, l.verdict
FROM numbered n JOIN large c ON c.id = n.id LEFT JOIN judged l ON l.id = c.loop_id, process p
ORDER BY n.position;
