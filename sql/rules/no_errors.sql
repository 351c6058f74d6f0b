-- There is no memory error; needs --collect=errors.

-- rule: no_errors
SELECT id, kind, count, place(function, file, line) AS place, message, stack_id FROM errors ORDER BY id;
