-- Hot call paths
WITH RECURSIVE
hottest AS MATERIALIZED (
    SELECT id, parent_id, function, instructions, entries FROM contexts
    WHERE kind = 'function' AND total_instructions NOTNULL ORDER BY instructions DESC, id LIMIT 5),
callers(id, next, depth, names) AS (
    SELECT id, iif(function = 'main', NULL, parent_id), 0, NULL FROM hottest
    UNION ALL
    SELECT h.id, iif(c.function = 'main' AND c.kind = 'function', NULL, c.parent_id), depth + (c.kind = 'function'),
           iif(c.kind = 'function', ifnull(names || ' < ', '') || place(c.function, NULL, NULL), names)
    FROM callers h JOIN contexts c ON c.id = h.next WHERE depth < 3)
SELECT h.instructions, 1.0 * h.instructions / p.instructions AS self_share, h.entries AS calls, h.function,
       (SELECT 'from ' || max(names) FROM callers WHERE id = h.id) AS detail
FROM hottest h, process p
ORDER BY h.instructions DESC, h.id;
