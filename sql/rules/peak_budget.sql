-- No process has more than max_bytes=N on its heap at once.

-- rule: peak_budget
SELECT pid, command, peak_bytes, CAST(:max_bytes AS INTEGER) AS max_bytes
FROM processes
-- Adding 0 makes a budget that is no number 0, rather than one that nothing exceeds.
WHERE peak_bytes > :max_bytes + 0
ORDER BY peak_bytes DESC, pid;
