-- Summary
-- layout: fields
SELECT command, pid, state, exit_code, (SELECT nullif(count(profile), 0) FROM processes) AS processes,
       (SELECT count(*) FROM threads) AS threads, instructions, reads, writes, allocs, frees,
       allocated_bytes, peak_bytes, live_bytes, live_objects
FROM process;
