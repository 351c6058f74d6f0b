-- Traced writes, by line, the rarest first
-- needs: traced_writes
-- empty: None.
SELECT target, function, file, line, count(*) AS writes, count(DISTINCT address) AS instances, max(id) AS last_id,
       iif(typeof(new_value) = 'blob', hex(substr(old_value, 1, 12)), old_value) AS old_value,
       iif(typeof(new_value) = 'blob', hex(substr(new_value, 1, 12)), new_value) AS new_value
FROM traced_writes
GROUP BY target, function, file, line
ORDER BY writes, last_id DESC
LIMIT 20;
