-- Memory errors
-- empty: None.
SELECT id, kind, count, function, file, line, message AS detail
FROM errors
ORDER BY id
LIMIT 20;
