-- Where the resident memory went, by line, and what to try. Needs --native.
-- param limit=20: How many rows to show.
-- shares: share
-- empty: The program's memory could not be read.
WITH kinds AS MATERIALIZED (SELECT kind, sum(bytes) AS bytes FROM resident GROUP BY kind),
places AS MATERIALIZED (
    SELECT kind, place(function, file, line) AS place, sum(live_bytes) AS live, sum(pinned_bytes) AS pinned,
           sum(resident_bytes) AS mapped
    FROM sites WHERE live_objects GROUP BY kind, function, file, line),
-- Pages of a live block that were never touched are not resident. Which sites have those is not known.
scale AS (
    SELECT min(1, 1.0 * bytes / (SELECT sum(live) FROM places WHERE kind = 'heap')) AS factor
    FROM kinds WHERE kind = 'heap_live'),
parts(bytes, kind, place, remedy) AS (
    SELECT CAST(live * factor AS INTEGER), 'heap_live', place,
           iif(factor < 0.9, 'keep less (an estimate: much of the heap is untouched)', 'keep less')
    FROM places, scale WHERE kind = 'heap'
    UNION ALL
    SELECT pinned, 'heap_free', place, iif(pinned > 2 * live, 'allocate these apart from short-lived blocks', NULL)
    FROM places
    UNION ALL
    SELECT bytes - ifnull(pinned, 0), kind, iif(pinned ISNULL, NULL, '(empty pages and overhead)'),
           iif(pinned ISNULL, 'run without --sample to see what pins it', 'malloc_trim(0), or the allocator''s own')
    FROM kinds, (SELECT sum(pinned_bytes) AS pinned FROM _sites) WHERE kind = 'heap_free'
    UNION ALL
    SELECT mapped, 'mmap', place, 'munmap, or madvise(MADV_DONTNEED)' FROM places
    UNION ALL
    SELECT bytes, kind, NULL, NULL FROM kinds WHERE kind IN ('stack', 'module', 'other'))
SELECT bytes, round(1.0 * bytes / (SELECT sum(bytes) FROM kinds), 6) AS share, kind, place,
       iif(100 * bytes >= (SELECT sum(bytes) FROM kinds), remedy, NULL) AS remedy
FROM parts
WHERE bytes > 0 AND EXISTS (SELECT 1 FROM kinds WHERE bytes NOTNULL)
ORDER BY bytes DESC, kind, place
LIMIT :limit;
