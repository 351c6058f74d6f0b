-- Summary
-- layout: fields
SELECT command, pid, state, exit_code,
       (SELECT (SELECT signal FROM process) FROM (SELECT NULL AS signal)) AS signal,  -- Older profiles lack the column.
       (SELECT nullif(count(profile), 0) FROM processes) AS processes,
       (SELECT count(*) FROM threads) AS threads, instructions, reads, writes, allocs, frees,
       allocated_bytes, peak_bytes, live_bytes, live_objects,
       -- Every program maps a little. Older profiles lack the column.
       (SELECT bytes FROM (SELECT (SELECT (SELECT peak_mapped_bytes FROM process) FROM (SELECT NULL AS peak_mapped_bytes)) AS bytes)
        WHERE bytes >= 1048576) AS peak_mapped_bytes
FROM process;
