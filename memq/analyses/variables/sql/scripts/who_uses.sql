-- The lines that read and write a variable. Needs --collect=variables.
-- param variable=: The variable's name. By default, the variable that is accessed most.
-- param limit=20: How many rows to show.
-- empty: No such variable was accessed; the script hot_variables lists those that were.
SELECT v.name, v.function AS owner, place(a.function, a.file, a.line) AS place, sum(a.reads) AS reads,
       sum(a.writes) AS writes
FROM variables v JOIN variable_accesses a ON a.variable_id = v.id
WHERE iif(:variable IS NULL, v.id = (SELECT id FROM variables ORDER BY reads + writes DESC, id LIMIT 1),
          v.name = :variable OR substr(v.name, -length(:variable) - 2) = '::' || :variable)
GROUP BY v.id, a.function, a.file, a.line
ORDER BY sum(a.reads + a.writes) DESC, place
LIMIT :limit;
