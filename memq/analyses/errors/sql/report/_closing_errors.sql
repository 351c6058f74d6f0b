-- What `memq run` adds to its summary with --collect=errors.
SELECT iif(count(*), printf('memory errors: %,d, of which %,d distinct', sum(count), count(*)), 'no memory errors')
FROM errors
UNION ALL
SELECT * FROM (
    SELECT printf('%s in %s: %s', kind, place(function, file, line), message)
    FROM errors
    -- Callers differ, but only the Place is shown. min() picks the row that the message comes from.
    GROUP BY kind, function, file, line
    ORDER BY min(id)
    LIMIT 5
);
