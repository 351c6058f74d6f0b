-- The merged processes with the highest peaks
SELECT peak_bytes, allocs, instructions, pid, state, exit_code, command
FROM processes
WHERE profile IS NOT NULL
ORDER BY peak_bytes DESC, id
LIMIT 10;
