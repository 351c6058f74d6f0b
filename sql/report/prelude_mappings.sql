-- The places that map memory, for a section and for `memq run`'s summary. It ends with no query, so it is not shown.

-- What the runtime libraries and the allocators map for themselves, such as stacks, is left out. There are rows
-- only if the rest comes to a mebibyte, and to a tenth of the heap's peak.
CREATE TEMP VIEW IF NOT EXISTS _report_mappings AS
WITH places AS MATERIALIZED (
    -- max() picks the site that stands for a place.
    SELECT s.id AS site, s.function, s.file, s.line, max(most_live_bytes), sum(most_live_bytes) AS most_bytes,
           sum(s.live_bytes) AS live_bytes, sum(s.allocs) AS mappings
    FROM _bounded_sites b CROSS JOIN sites s ON s.id = b.id
    WHERE b.kind = 'mmap'
      AND (SELECT NOT (in_runtime OR in_allocator) FROM frames
           WHERE stack_id = s.stack_id
             AND NOT (in_runtime AND (function GLOB '*m*map*' OR function GLOB '*brk' OR function GLOB '*shmat'
                                      OR function = 'syscall'))
           ORDER BY depth LIMIT 1)
    GROUP BY s.function, s.file, s.line)
SELECT most_bytes, live_bytes, mappings, site, function, file, line
FROM places
WHERE (SELECT sum(most_bytes) FROM places) >= max(1048576, (SELECT max(peak_bytes) FROM processes) / 10);
