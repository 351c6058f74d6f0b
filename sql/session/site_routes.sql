-- Describes the innermost calls of each site, at both of the _shared_depths: the two profiles have up to `most` calls,
-- but beyond `exact` one may have folded some. It is a subquery as stack_limits.sql is.
WITH calls AS NOT MATERIALIZED (
    SELECT s.id AS stack_id, item.key AS depth
    FROM its_stacks s CROSS JOIN json_each(s.frame_ids) item CROSS JOIN its_frames f ON f.id = item.value
    WHERE NOT f.inlined),
ends AS MATERIALIZED (
    SELECT id, fingerprint, kind, allocator, stack_id,
           (SELECT depth FROM calls WHERE stack_id = s.stack_id
            LIMIT 1 OFFSET (SELECT exact - 1 FROM _shared_depths)) AS exact_end,
           (SELECT depth FROM calls WHERE stack_id = s.stack_id
            LIMIT 1 OFFSET (SELECT most - 1 FROM _shared_depths)) AS most_end
    FROM its_sites s),
prefixes AS MATERIALIZED (
    SELECT e.*, json_array_length(frame_ids) > exact_end + 1 AS is_deeper,
           (SELECT json_group_array(value) FROM json_each(frame_ids) WHERE key <= ifnull(exact_end, key)) AS exact,
           (SELECT json_group_array(value) FROM json_each(frame_ids) WHERE key <= ifnull(most_end, key)) AS most
    FROM ends e LEFT JOIN its_stacks s ON s.id = e.stack_id),
-- Many sites have one prefix. As in a fingerprint, a file's folder is left out.
routes AS MATERIALIZED (
    SELECT prefix,
           group_concat(p.function || ' ' || ifnull(substr(file, length(rtrim(file, replace(file, '/', ''))) + 1), ''))
               FILTER (WHERE NOT f.in_runtime) AS own_functions,
           group_concat(p.function) AS functions,
           group_concat(printf('%10d', p.line), '') AS lines
    FROM (SELECT exact AS prefix FROM prefixes UNION SELECT most FROM prefixes)
    LEFT JOIN json_each(prefix) item
    LEFT JOIN its_frames f ON f.id = item.value
    LEFT JOIN its_places p ON p.id = f.place_id
    GROUP BY prefix)
SELECT s.id AS site_id, s.fingerprint, s.is_deeper, json_array(s.kind, s.allocator, e.own_functions) AS own_functions,
       e.functions, e.lines, m.functions AS most_functions, m.lines AS most_lines
FROM prefixes s CROSS JOIN routes e ON e.prefix = s.exact CROSS JOIN routes m ON m.prefix = s.most
