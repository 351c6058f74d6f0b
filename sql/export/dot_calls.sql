SELECT instructions, command, printf('Calls, with their shares of %,d instructions.', instructions) FROM process;

SELECT f.id, f.total_instructions, 'box', f.name, short_path(f.file) || ifnull(':' || f.line, ''),
       percent(f.total_instructions, p.instructions) || ', self ' || percent(f.instructions, p.instructions)
FROM process p CROSS JOIN functions f
ORDER BY f.total_instructions DESC, f.id;

SELECT e.caller_id, e.callee_id, e.total_instructions, percent(e.total_instructions, p.instructions),
       printf('%,d×', e.calls)
FROM process p CROSS JOIN call_edges e
ORDER BY e.total_instructions DESC, 1, 2;
