-- The statements that create an empty twin of each table: with all its columns, and without those that are NULL in
-- the totals of merged processes or that this recorder does not measure.
-- It is a subquery as _gaps.sql is, where `catalog` is `_columns`.
WITH unsummed(name) AS (
    SELECT value FROM totals, json_each('["peak_bytes", "peak_objects", "peak_at", "bytes_at_peak",
                                          "objects_at_peak", "recycling", "pid", "parent_pid",
                                          "peak_resident_bytes"]')
    WHERE peak_bytes IS NULL
    UNION ALL SELECT 'command' FROM totals WHERE command IS NULL
    UNION ALL SELECT 'state' FROM totals WHERE state IS NULL
    UNION ALL SELECT 'exit_code' FROM totals WHERE exit_code IS NULL AND (SELECT count(exit_code) FROM runs)
    UNION ALL SELECT 'signal' FROM runs WHERE state = 'signalled' AND (SELECT count(*) > 1 FROM runs)),
unmeasured(name) AS (
    SELECT value FROM totals, json_each(iif(instructions ISNULL,
        '["instructions", "inherited_instructions", "total_instructions", "calls", "reads", "writes", "read_bytes",
          "written_bytes", "unwritten_bytes", "untouched_bytes", "unread_bytes", "undefined_bytes",
          "partly_defined_bytes", "container_growths", "container_copied_bytes", "stack_bytes", "peak_stack_bytes",
          "peak_stack_id", "zero_bytes"]',
        '["peak_resident_bytes", "pinned_bytes"]'))
    UNION ALL SELECT 'pinned_bytes' FROM said WHERE kind = 'sampled'),
columns AS (
    SELECT table_name, printf('"%w"', name) AS name,
           name IN unsummed AND (table_name IN ('process', 'sites', '_sites') OR table_name GLOB 'heap_*')
           OR name IN unmeasured
           OR name = 'stack_id' AND table_name = 'threads' AND (SELECT instructions ISNULL FROM totals)
           OR name = 'resident_bytes' AND table_name IN ('process', 'processes', 'timeline', 'process_timeline')
              AND (SELECT instructions NOTNULL OR pid ISNULL AND table_name = 'process' FROM totals) AS is_null
    FROM catalog
    ORDER BY table_name, position)
SELECT printf('CREATE TABLE %s."%w"(%s)', :schema, table_name, group_concat(name)),
       printf('CREATE TABLE %s."%w"(%s)', :schema, table_name, group_concat(name) FILTER (WHERE NOT is_null))
FROM columns
GROUP BY table_name
UNION ALL
SELECT column1, column1 FROM (VALUES ('CREATE TABLE main.site_matches(is_baseline, site_id, key)'))
WHERE :schema = 'baseline'
