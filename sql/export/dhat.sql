-- Total bytes and blocks, and bytes read and written.
SELECT k.frame_ids, s.allocated_bytes AS tb, s.allocs AS tbk, s.read_bytes AS rb, s.written_bytes AS wb
FROM sites s JOIN _stacks k ON k.id = s.stack_id
WHERE s.kind = 'heap'
ORDER BY s.id;

SELECT 2 AS dhatFileVersion, 'heap' AS mode, 'Allocated' AS verb, 'instrs' AS tu, 'Minstr' AS Mtu,
       command AS cmd, ifnull(pid, 0) AS pid, instructions AS te
FROM process;
