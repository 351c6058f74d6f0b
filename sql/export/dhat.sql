-- Total bytes and blocks, and bytes read and written.
SELECT k.frame_ids, s.allocated_bytes AS tb, s.allocs AS tbk, s.read_bytes AS rb, s.written_bytes AS wb
FROM sites s JOIN _stacks k ON k.id = s.stack_id
WHERE s.kind = 'heap'
ORDER BY s.id;

SELECT 2 AS dhatFileVersion, 'heap' AS mode, 'Allocated' AS verb,
       iif(instructions ISNULL, 'ns', 'instrs') AS tu, iif(instructions ISNULL, 'ms', 'Minstr') AS Mtu,
       command AS cmd, ifnull(pid, 0) AS pid, coalesce(instructions, duration, 0) AS te
FROM process NATURAL LEFT JOIN (SELECT NULL AS duration);
