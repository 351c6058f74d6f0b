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

-- An edge is named after the variable, or the Place of the sites, that carried most of it.
WITH carried AS (
    SELECT producer_function_id AS producer, consumer_function_id AS consumer,
           coalesce(variable, (SELECT place(function, file, line) FROM _site_lines s WHERE s.site_id = f.site_id),
                    object_kind || ' memory') AS carrier,
           sum(fresh_bytes) AS bytes
    FROM _flows f
    WHERE producer_function_id <> consumer_function_id AND object_kind <> 'stack'
    GROUP BY 1, 2, 3
)
SELECT producer, consumer, sum(bytes), human_size(sum(bytes)),
       ifnull(nullif(percent(max(bytes), sum(bytes)), '100.0%') || ' ', '') || 'via ' || carrier
FROM carried
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;
