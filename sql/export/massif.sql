SELECT k.frame_ids, s.bytes_at_peak, s.live_bytes
FROM sites s JOIN _stacks k ON k.id = s.stack_id
WHERE s.kind = 'heap';

SELECT command FROM process;

-- The snapshots. `figure` says which of the sites' two columns makes the tree.
SELECT at, bytes, kind, figure
FROM (SELECT 0 AS at, 0 AS bytes, 'empty' AS kind, NULL AS figure
      UNION ALL
      SELECT at, live_bytes, 'empty', NULL FROM timeline WHERE at < (SELECT instructions FROM process)
      UNION ALL
      SELECT ifnull(peak_at, 0), peak_bytes, 'peak', 0 FROM process
      UNION ALL
      SELECT instructions, live_bytes, 'detailed', 1 FROM process)
ORDER BY at, figure;
