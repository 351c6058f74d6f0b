-- Summary
-- layout: fields
SELECT command, pid, state, exit_code,
       (SELECT (SELECT signal FROM process) FROM (SELECT NULL AS signal)) AS signal,  -- Older profiles lack the column.
       (SELECT nullif(count(profile), 0) FROM processes) AS processes,
       (SELECT count(*) FROM threads) AS threads, iif(instructions ISNULL, duration / 1e9, NULL) AS seconds,
       instructions, reads, writes, allocs, frees,
       allocated_bytes, peak_bytes, live_bytes, live_objects,
       -- Every program maps a little. Older profiles have only what was mapped at the end.
       (SELECT max(ifnull(peak_mapped_bytes, mapped_bytes))
        FROM processes NATURAL LEFT JOIN (SELECT NULL AS peak_mapped_bytes)
        WHERE ifnull(peak_mapped_bytes, mapped_bytes) >= 1048576) AS peak_mapped_bytes,
       resident_bytes, peak_resident_bytes
FROM process NATURAL LEFT JOIN (SELECT NULL AS duration, NULL AS resident_bytes, NULL AS peak_resident_bytes);
