-- What points to a site's live blocks, and the root that they hang from, in lines as site.sql gives them.
WITH held AS MATERIALIZED (
    SELECT block.kind, root, (SELECT site_id FROM leaks holder WHERE holder.object_id = block.held_by) AS holder,
           sum(size) AS bytes, count(*) AS blocks
    -- The site comes first, so that one without blocks costs no scan.
    FROM _sites s CROSS JOIN leaks block
    WHERE s.id = :site AND s.kind <> 'mmap' AND s.live_objects AND site_id = :site
    GROUP BY 1, 2, 3),
largest AS MATERIALIZED (SELECT * FROM held ORDER BY bytes DESC, holder, root LIMIT 8)
SELECT * FROM (
    -- Without a scan the blocks may be only a sample, so their sum is left out.
    SELECT 'plain', iif(kind ISNULL, '  Unknown, since there was no leak scan.',
                        printf('%11s %,9d  %s', human_size(bytes), blocks,
                               iif(ifnull(holder, root) ISNULL, 'nothing', ''))),
           CASE WHEN holder = :site THEN 'this site''s own blocks'
                WHEN holder NOTNULL THEN (SELECT printf('site %d, %s', id, place(function, file, line))
                                          FROM sites WHERE id = holder)
                ELSE root END,
           ifnull(iif(holder NOTNULL, ', from ' || place(root, NULL, NULL), NULL), '')
           || iif(kind <> 'reachable', ' (' || kind || ' leak)', '')
    FROM largest ORDER BY bytes DESC, holder, root)
UNION ALL
SELECT 'faint', printf('%11s %,9d  by other holders', human_size(sum(bytes)), sum(blocks)), NULL, NULL
FROM (SELECT * FROM held EXCEPT SELECT * FROM largest) GROUP BY NULL
UNION ALL
SELECT 'faint', iif(kind = 'mmap', '  Mappings have no holders.', '  It has no live blocks.'), NULL, NULL
FROM sites WHERE id = :site AND NOT EXISTS (SELECT 1 FROM held)
