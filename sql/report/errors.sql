-- Memory errors
-- empty: None.
SELECT id, kind, count, place(function, file, line) AS place, message AS detail
FROM errors
ORDER BY kind = 'unwritten_read', id
LIMIT 20;
