-- The merged processes with the highest peaks
SELECT peak_bytes, allocs, instructions, pid, state, exit_code,
       (SELECT (SELECT signal FROM processes WHERE id = run.id) FROM (SELECT NULL AS signal)) AS signal, command
FROM processes run
WHERE profile IS NOT NULL
ORDER BY peak_bytes DESC, id
LIMIT 10;
