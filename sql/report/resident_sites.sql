-- What keeps memory resident, besides live blocks
-- needs: resident
SELECT sum(ifnull(pinned_bytes, resident_bytes)) AS bytes, iif(kind = 'heap', 'pins free pages', 'maps') AS how,
       sum(live_bytes) AS live_bytes, function, file, line
FROM sites
WHERE EXISTS (SELECT 1 FROM resident) AND (pinned_bytes OR resident_bytes)
GROUP BY kind, function, file, line
HAVING bytes >= max(65536, (SELECT sum(bytes) FROM resident) / 100)
ORDER BY bytes DESC, function, file, line
LIMIT 5;
