-- The merged processes with the highest peaks
SELECT peak_bytes AS peak_heap_bytes, allocs AS allocations, instructions, pid,
       iif(exit_code, 'exit ' || exit_code, nullif(state, 'exited')) AS ending, command
FROM processes
WHERE profile IS NOT NULL
ORDER BY peak_bytes DESC, id
LIMIT 10;
