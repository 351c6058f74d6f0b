-- A type's holes, cache lines and hot fields. Needs --collect=variables.
-- param type=: As `struct shop::node`, `shop::node` or `node`. By default, the type that is accessed most.
-- param line_size=64: The bytes in a cache line.
-- caveat: A heap block counts only if its site has a `type`, which MEMQ_TYPE can give it.
-- empty: No such type has fields that were counted; `fields` has those that do.
WITH chosen AS MATERIALIZED (
    SELECT type_id, type, max(byte_offset + size) AS type_size, max(reads + writes) AS most,
           sum(iif(field IS NULL, size, 0)) AS padding
    FROM fields
    WHERE :type IS NULL OR :type IN (type, substr(type, instr(type, ' ') + 1))
       OR substr(type, -length(:type) - 2) = '::' || :type
    GROUP BY type_id
    ORDER BY sum(reads + writes) DESC, type_id
    LIMIT iif(:type IS NULL, 1, -1)),
members AS MATERIALIZED (
    SELECT f.*, c.type_size, c.most,
           f.byte_offset / :line_size AS cache_line,
           lag(f.byte_offset / :line_size, 1, 0) OVER (PARTITION BY f.type_id ORDER BY f._id) AS previous_line,
           -- The name goes inside `(*)`, or else before an array's bounds.
           coalesce(nullif(instr(f.field_type, '(*)'), 0) + 2,
                    iif(f.field_type GLOB '*]', instr(f.field_type, '['), length(f.field_type) + 1)) AS cut
    FROM fields f JOIN chosen c ON c.type_id = f.type_id)
SELECT member, byte_offset AS offset, size, reads, writes, heat
FROM (SELECT type_id, -1 AS position, type || ' {' AS member, NULL AS byte_offset, NULL AS size, NULL AS reads,
             NULL AS writes, NULL AS heat
      FROM chosen
      UNION ALL
      SELECT type_id, 2 * _id,
             printf('    /* --- cache line %d starts at %d%s --- */', cache_line, cache_line * :line_size,
                    iif(byte_offset % :line_size, ', in the member above', '')),
             NULL, NULL, NULL, NULL, NULL
      FROM members WHERE cache_line > previous_line
      UNION ALL
      SELECT type_id, 2 * _id + 1,
             iif(field IS NULL,
                 printf('    /* %d-byte %s */', size, iif(byte_offset + size = type_size, 'padding', 'hole')),
                 printf('    %s%s%s%s%s;', substr(field_type, 1, cut - 1),
                        iif(substr(field_type, cut - 1, 1) = '*', '', ' '), field, substr(field_type, cut),
                        ifnull(':' || bit_size, ''))),
             byte_offset, size, iif(field IS NULL, NULL, reads), iif(field IS NULL, NULL, writes),
             iif(field IS NULL, NULL, substr('##########', 1, ifnull((10 * (reads + writes) + most - 1) / most, 0)))
      FROM members
      UNION ALL
      SELECT type_id, 1 << 62,
             printf('};  /* cache lines: %d, padding: %d */', (type_size + :line_size - 1) / :line_size, padding),
             NULL, type_size, NULL, NULL, NULL
      FROM chosen)
ORDER BY type_id, position;
