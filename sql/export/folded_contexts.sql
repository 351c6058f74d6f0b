-- The tree of calls and loops, as frames and then as stacks.
SELECT c.id,
       iif(c.kind = 'loop',
           ifnull(nullif(place('loop', c.file, c.line), 'loop'), 'loop (' || hex_address(l.address) || ')'),
           c.function),
       NULL, NULL, NULL, NULL, 0, 0, 0
FROM contexts c LEFT JOIN loops l ON l.id = c.loop_id
ORDER BY c.id;

WITH RECURSIVE
node AS MATERIALIZED (SELECT id, parent_id, instructions FROM contexts),
path(id, ids, instructions) AS (
    SELECT id, id, instructions FROM node WHERE parent_id IS NULL
    UNION ALL
    SELECT node.id, node.id || ',' || path.ids, node.instructions FROM path JOIN node ON node.parent_id = path.id
)
SELECT '[' || ids || ']', instructions FROM path WHERE instructions > 0 ORDER BY id;
