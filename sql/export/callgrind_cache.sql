-- The names are Callgrind's where the meaning is the same.
SELECT function_id, ifnull(file, '???'), line,
       i1_misses AS I1mr, d1_read_misses AS D1mr, d1_write_misses AS D1mw, ll_misses - ll_data_misses AS ILmr,
       ll_data_misses AS DLm, branches AS Br, mispredicts AS Brm
FROM line_misses
ORDER BY function_id, file, line;

SELECT printf('desc: %s cache: %d B, %d B, %d-way associative', name, size, line_size, associativity)
FROM caches
UNION ALL
VALUES ('event: I1mr : I1 misses'), ('event: D1mr : D1 read misses'), ('event: D1mw : D1 write misses'),
       ('event: ILmr : LL instruction misses'), ('event: DLm : LL data misses'),
       ('event: Br : Branches'), ('event: Brm : Mispredicted branches');
