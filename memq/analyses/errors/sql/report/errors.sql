-- Memory errors
-- empty: None.
SELECT id, kind, count, function, file, line, message AS detail
FROM errors
ORDER BY kind = 'unwritten_read', id
LIMIT 20;
