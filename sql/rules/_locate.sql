-- The places at which a violation could be annotated, the best first. The parameters are its columns of those names.
WITH site AS MATERIALIZED (SELECT file, line, stack_id FROM sites WHERE id = ifnull(:site, :site_id)),
stack AS MATERIALIZED (
    SELECT depth, file, line, in_runtime, in_allocator FROM frames
    WHERE stack_id = ifnull(:stack_id, (SELECT stack_id FROM site)))
SELECT CAST(file AS TEXT), ifnull(CAST(line AS INTEGER), 0)
FROM (SELECT -2 AS rank, :file AS file, :line AS line
      UNION ALL
      SELECT -1, file, line FROM site WHERE :stack_id ISNULL
      UNION ALL
      -- Frames inside a site's Place are its allocator's.
      SELECT depth, file, line FROM stack
      WHERE NOT in_runtime AND NOT in_allocator
        AND (:stack_id NOTNULL OR depth > ifnull((SELECT min(depth) FROM stack JOIN site USING (file, line)), -1)))
WHERE file <> ''
ORDER BY rank
