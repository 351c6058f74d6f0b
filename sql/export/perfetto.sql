SELECT pid, command, iif(instructions ISNULL, 'phases', 'phases (1 ns is 1 instruction)') FROM process;

-- Events: C sets a counter until its next, X is a slice and i is an instant.
WITH
interval AS MATERIALIZED (
    SELECT *, lag(at, 1, 0) OVER by_time AS started_at, sum(allocs) OVER by_time AS allocs_so_far,
           sum(frees) OVER by_time AS frees_so_far
    FROM timeline NATURAL LEFT JOIN (SELECT NULL AS resident_bytes)
    WINDOW by_time AS (ORDER BY at)
),
sample AS MATERIALIZED (SELECT at, site_id, live_bytes FROM site_timeline),
largest AS MATERIALIZED (
    SELECT s.id, 'site ' || s.id || ifnull(': ' || place(s.function, s.file, s.line), '') AS name
    FROM (SELECT site_id FROM sample GROUP BY site_id ORDER BY max(live_bytes) DESC, site_id LIMIT 10) top
    JOIN sites s ON s.id = top.site_id
),
counter(name, at, unit, value) AS (
    SELECT 'heap: live', at, 'bytes', live_bytes FROM interval
    UNION ALL SELECT 'heap: live', peak_at, 'bytes', peak_bytes FROM process
              WHERE peak_at NOTNULL AND peak_at NOT IN (SELECT at FROM interval)
    UNION ALL SELECT 'heap: most live', started_at, 'bytes', max_live_bytes FROM interval
    UNION ALL SELECT 'heap: blocks', at, 'live', live_objects FROM interval
    UNION ALL SELECT 'heap: allocs', at, 'total', allocs_so_far FROM interval
    UNION ALL SELECT 'heap: frees', at, 'total', frees_so_far FROM interval
    UNION ALL SELECT 'mapped', at, 'bytes', mapped_bytes FROM interval
    UNION ALL SELECT 'stack', at, 'bytes', stack_bytes FROM interval
    UNION ALL SELECT 'resident', at, 'bytes', resident_bytes FROM interval
    UNION ALL SELECT l.name, i.at, 'bytes', ifnull(s.live_bytes, 0)
              FROM largest l CROSS JOIN interval i LEFT JOIN sample s ON s.site_id = l.id AND s.at = i.at
)
SELECT 'C' AS type, name, at, NULL AS duration, json_object(unit, value) FROM counter WHERE value NOTNULL
UNION ALL
SELECT 'X', name, started_at, ifnull(ended_at, (SELECT max(at) FROM timeline)) - started_at,
       json_object('allocs', allocs, 'allocated_bytes', allocated_bytes, 'peak_bytes', peak_bytes,
                   'reads', reads, 'writes', writes, 'read_bytes', read_bytes, 'written_bytes', written_bytes)
FROM phases
UNION ALL
SELECT 'i', 'heap peak', peak_at, NULL, json_object('bytes', peak_bytes) FROM process
WHERE peak_bytes > 0 AND peak_at NOTNULL
ORDER BY at, type DESC, name;
