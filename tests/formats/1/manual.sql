-- The queries on the other pages of the manual of 0.1.0.

SELECT function, size, unwritten_bytes FROM objects ORDER BY unwritten_bytes DESC LIMIT 2;

SELECT function, memory_ratio, nonlocal_ratio, flow_ratio FROM intensity WHERE offload_rank <= 5;

SELECT command, exit_code FROM processes WHERE exit_code <> 0;

SELECT peak_bytes FROM baseline.process;

SELECT function, live_bytes FROM sites ORDER BY 2 DESC LIMIT 5;

SELECT 1 FROM sites WHERE live_objects > 100000;

SELECT id, kind, count, function, line, message FROM errors;

SELECT kind, function, line, bytes, message FROM findings LIMIT 5;

WITH RECURSIVE path AS (
    SELECT * FROM leaks WHERE object_id = (SELECT min(object_id) FROM leaks)
    UNION ALL
    SELECT l.* FROM path JOIN leaks l ON l.object_id = path.held_by)
SELECT object_id, function, line, retained_bytes, root FROM path;

SELECT command, peak_bytes FROM process;

SELECT name, unavailable FROM _tables WHERE unavailable IS NOT NULL AND name NOT GLOB '_*';

SELECT total(size) FROM leaks WHERE kind = 'definite';

SELECT name, instructions, allocs, peak_bytes FROM phases ORDER BY started_at;

SELECT function, line, allocs, peak_bytes, unwritten_bytes FROM sites WHERE kind = 'pool';

SELECT * FROM notices;

SELECT pid, command, peak_bytes FROM processes WHERE peak_bytes > 500e6;

SELECT name, max(instructions) - min(instructions) AS spread, count(*) AS processes
FROM process_functions GROUP BY function_id ORDER BY spread DESC LIMIT 10;

SELECT instructions - inherited_instructions, allocs - inherited_allocs,
       allocated_bytes - inherited_allocated_bytes FROM process;

SELECT function, line, allocated_bytes, peak_bytes FROM sites WHERE kind = 'heap';

SELECT command, state FROM process;

SELECT * FROM process;

SELECT :n + 1;

SELECT 1;

SELECT max_size AS bytes, id AS site, function, file, line FROM sites ORDER BY max_size DESC LIMIT 3;

SELECT place(function, file, line), live_objects
FROM sites
WHERE live_objects >= :least AND function GLOB :function;

SELECT a.function, a.line, sum(a.reads) AS reads
FROM accesses a
WHERE a.site_id = (SELECT id FROM sites WHERE kind = 'heap' ORDER BY bytes_at_peak DESC LIMIT 1)
GROUP BY 1, 2 ORDER BY reads DESC LIMIT 5;

SELECT o.function, o.size, s.size AS tail, percent(s.size, p.peak_bytes) AS of_heap
FROM objects o JOIN shadow s ON s.object_id = o.id, process p
WHERE NOT s.written AND s.byte_offset + s.size = o.size
ORDER BY tail DESC LIMIT 1;

SELECT name, instructions, calls FROM functions ORDER BY instructions DESC LIMIT 3;

SELECT caller, callee, calls, total_instructions FROM call_edges WHERE callee GLOB '*strcoll*';

SELECT allocs FROM phases WHERE name = 'format_price';

SELECT o.function, o.line, o.size
FROM objects o JOIN phases p ON o.allocated_at BETWEEN p.started_at AND p.ended_at
WHERE p.name = 'format_price';
