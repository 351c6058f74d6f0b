-- What `memq run` adds to its summary with --collect=errors.
SELECT iif(count(*), printf('memory errors: %,d, of which %,d distinct', sum(count), count(*)), 'no memory errors')
FROM errors
UNION ALL
SELECT * FROM (
    SELECT printf('%s in %s: %s', kind, place(function, file, line), message)
    FROM errors
    ORDER BY kind = 'unwritten_read', id
    LIMIT 5
);
