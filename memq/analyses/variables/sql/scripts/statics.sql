-- Static and thread-local memory, by module and variable. Needs --collect=variables.
-- param module=*: A glob for the module's path.
-- param limit=5: How many variables to show of each module and kind.
-- caveat: Under each `(all)` are only the largest variables; limit=N shows more.
WITH statics AS MATERIALIZED (
    SELECT module, kind, name, size, reads, writes, iif(reads + writes, 0, size) AS idle_bytes,
           row_number() OVER (PARTITION BY module, kind ORDER BY size DESC, name) AS rank,
           sum(size) OVER (PARTITION BY module) AS module_size, count(type) OVER (PARTITION BY module) > 0 AS has_types
    FROM variables
    WHERE kind IN ('global', 'tls') AND module GLOB :module)
SELECT substr(module, length(rtrim(module, replace(module, '/', ''))) + 1) AS module, kind, name,
       size AS size_bytes, idle_bytes, reads, writes
FROM (SELECT module, kind, '(all)' AS name, sum(size) AS size, sum(idle_bytes) AS idle_bytes, sum(reads) AS reads,
             sum(writes) AS writes, 0 AS rank, module_size, has_types
      FROM statics GROUP BY module, kind
      UNION ALL
      SELECT module, kind, name, size, idle_bytes, reads, writes, rank, module_size, has_types
      FROM statics WHERE rank <= :limit) s
-- The runtime libraries have no types, and come last.
ORDER BY has_types DESC, module_size DESC, s.module, kind, rank;
