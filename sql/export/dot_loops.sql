SELECT instructions, command,
       printf('Calls (boxes) and loops (ovals), with their shares of %,d instructions.', instructions)
FROM process;

SELECT c.id, c.total_instructions, iif(c.kind = 'loop', 'oval', 'box'),
       iif(c.kind = 'loop', 'loop in ', '') || c.function, short_path(c.file) || ifnull(':' || c.line, ''),
       percent(c.total_instructions, p.instructions) || ', self ' || percent(c.instructions, p.instructions),
       iif(c.kind = 'loop', printf('%,d iterations%s', c.iterations, ifnull(', ' || l.verdict, '')), NULL)
FROM process p CROSS JOIN contexts c
-- The inner join supplies the column that a profile of format 1 lacks.
LEFT JOIN (SELECT id, verdict FROM loops NATURAL LEFT JOIN (SELECT NULL AS verdict)) l ON l.id = c.loop_id
WHERE c.total_instructions NOTNULL
ORDER BY c.total_instructions DESC, c.id;

SELECT parent_id, id, total_instructions, printf('%,d×', entries)
FROM contexts
WHERE parent_id NOTNULL AND total_instructions NOTNULL
ORDER BY total_instructions DESC, id;
