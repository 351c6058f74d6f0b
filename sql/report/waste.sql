-- Bytes never written, or written and never read
SELECT sum(unwritten_bytes) AS unwritten_bytes, sum(unread_bytes) AS unread_bytes,
       sum(allocated_bytes) AS allocated_bytes, function, file, line
FROM sites
WHERE kind IN ('heap', 'pool') AND NOT EXISTS (SELECT 1 FROM _accesses LIMIT 0)  -- A native run leaves this out.
GROUP BY function, file, line
HAVING sum(unwritten_bytes + unread_bytes) > 0
ORDER BY sum(unwritten_bytes + unread_bytes) DESC, function, file, line
LIMIT 5;
