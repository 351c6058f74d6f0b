SELECT bytes, command,
       printf('Data flow between functions: %,d bytes, without re-reads and the stack.', bytes)
FROM process,
     (SELECT ifnull(sum(fresh_bytes), 0) AS bytes FROM flows
      WHERE producer_function_id <> consumer_function_id AND object_kind <> 'stack');

-- A function weighs as much as its heaviest edge, so that both ends of the heaviest edges are drawn.
WITH edge AS MATERIALIZED (
    SELECT producer_function_id AS producer, consumer_function_id AS consumer, sum(fresh_bytes) AS bytes
    FROM flows
    WHERE producer_function_id <> consumer_function_id AND object_kind <> 'stack'
    GROUP BY 1, 2
)
SELECT f.id, max(taken + given) AS weight, 'box', f.name, short_path(f.file) || ifnull(':' || f.line, ''),
       'in ' || human_size(sum(taken)) || ', out ' || human_size(sum(given))
FROM (SELECT consumer AS id, bytes AS taken, 0 AS given FROM edge UNION ALL SELECT producer, 0, bytes FROM edge) e
JOIN functions f ON f.id = e.id
GROUP BY f.id
ORDER BY weight DESC, f.id;

-- An edge is named after the site or variable that carried most of it.
SELECT producer, consumer, bytes, human_size(bytes),
       ifnull(nullif(percent(most, bytes), '100.0%') || ' ', '') || 'via '
           || coalesce(variable, (SELECT place(function, file, line) FROM sites WHERE id = site_id),
                       object_kind || ' memory')
FROM (SELECT producer_function_id AS producer, consumer_function_id AS consumer, sum(fresh_bytes) AS bytes,
             max(fresh_bytes) AS most, site_id, variable, object_kind
      FROM _flows
      WHERE producer_function_id <> consumer_function_id AND object_kind <> 'stack'
      GROUP BY 1, 2)
ORDER BY bytes DESC, 1, 2;
