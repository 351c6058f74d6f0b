-- Large strides, and whether an interchange would cure them; needs --collect=loops.
-- It would if `outer_stride`, the step from one entry of the loop to the next, is small. Whether it is legal
-- depends on what both loops carry.
-- caveat: These are observations of one run; other input may reveal other dependences.
-- param min_bytes=64: The smallest stride to show.
-- param limit=20: How many rows to show.
SELECT place(a.function, a.file, a.line) AS place, a.access, a.stride, a.outer_stride, sum(a.count) AS accesses,
       a.loop_id AS loop, l.parent_id AS outer_loop,
       CASE WHEN coalesce(abs(a.outer_stride) NOT BETWEEN 1 AND :min_bytes - 1, 1) THEN 'no help'
            WHEN l.carried OR around.carried THEN 'cures; see loop_blockers'
            ELSE 'cures' END AS interchange
FROM patterns a
JOIN loops l ON l.id = a.loop_id
JOIN loops around ON around.id = l.parent_id
WHERE abs(a.stride) >= :min_bytes
GROUP BY a.loop_id, a.function, a.file, a.line, a.access, a.stride, a.outer_stride
ORDER BY interchange = 'no help', accesses DESC, place
LIMIT :limit;
