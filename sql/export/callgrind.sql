-- A function that no file declares belongs to that of its hottest line. Readers know a function by its
-- file and name, so namesakes in a file are numbered.
WITH
hottest AS MATERIALIZED (
    SELECT function_id, file, line, max(instructions) FROM lines WHERE file IS NOT NULL GROUP BY function_id
),
placed AS (
    SELECT f.id, coalesce(f.signature, f.name, '???') AS name, ifnull(f.module, '???') AS module,
           coalesce(f.file, h.file, '???') AS file, iif(f.file IS NULL, h.line, f.line) AS line, f.calls,
           f.total_instructions
    FROM functions f LEFT JOIN hottest h ON h.function_id = f.id
)
SELECT id, name || ifnull(' #' || nullif(row_number() OVER (PARTITION BY file, name ORDER BY id), 1), ''),
       module, file, line, calls, total_instructions
FROM placed
ORDER BY id;

SELECT caller_id, callee_id, calls, total_instructions FROM call_edges;

VALUES ('# callgrind format'), ('version: 1'), ('creator: memq'),
       ((SELECT 'pid: ' || pid FROM process)), ((SELECT 'cmd: ' || command FROM process)),
       ('desc: Inclusive: only Ir is known for calls; read the other events as self costs'),
       ('positions: line'),
       ('event: Ir : Instructions'), ('event: Dr : Reads'), ('event: Dw : Writes'),
       ('event: DrB : Bytes read'), ('event: DwB : Bytes written');

SELECT function_id, ifnull(file, '???'), line,
       instructions AS Ir, reads AS Dr, writes AS Dw, read_bytes AS DrB, written_bytes AS DwB
FROM lines
ORDER BY function_id, file, line;
