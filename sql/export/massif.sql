SELECT k.frame_ids FROM sites s JOIN _stacks k ON k.id = s.stack_id WHERE s.kind = 'heap' ORDER BY s.id;

SELECT command, instructions ISNULL FROM process;

-- A snapshot's rows: one for each site in its tree, by its position above, or else a single one. Viewers draw straight
-- lines from tree to tree, so fifty of the timeline's rows have one too.
WITH
heap AS MATERIALIZED (
    SELECT id, row_number() OVER (ORDER BY id) - 1 AS position, bytes_at_peak, live_bytes
    FROM sites WHERE kind = 'heap'),
moments AS MATERIALIZED (
    SELECT at, live_bytes, row_number() OVER (ORDER BY at) % ((count(*) OVER () + 49) / 50) = 0 AS has_tree
    FROM timeline WHERE at < (SELECT max(at) FROM timeline)),
parts AS MATERIALIZED (
    SELECT t.at, h.position, t.live_bytes FROM site_timeline t JOIN heap h ON h.id = t.site_id
    WHERE t.at IN (SELECT at FROM moments WHERE has_tree))
SELECT 0 AS at, 0 AS turn, 0 AS bytes, 'empty' AS kind, NULL AS position, NULL AS site_bytes
UNION ALL
SELECT m.at, 1, m.live_bytes, iif(has_tree, 'detailed', 'empty'), p.position, p.live_bytes
FROM moments m LEFT JOIN parts p ON p.at = m.at
UNION ALL
SELECT ifnull(p.peak_at, 0), 2, p.peak_bytes, 'peak', h.position, h.bytes_at_peak
FROM process p LEFT JOIN heap h ON h.bytes_at_peak > 0
WHERE p.peak_at NOTNULL OR NOT p.peak_bytes  -- A period may not know when its peak was.
UNION ALL
-- A period's own live bytes lack the older blocks.
SELECT (SELECT max(at) FROM timeline), 3,
       iif(EXISTS (SELECT 1 FROM notices WHERE kind = 'period'),
           ifnull((SELECT live_bytes FROM timeline ORDER BY at DESC LIMIT 1), p.live_bytes), p.live_bytes),
       'detailed', h.position, h.live_bytes
FROM process p LEFT JOIN heap h ON h.live_bytes > 0
ORDER BY at, turn;
