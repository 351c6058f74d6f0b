-- Advice about the heap; docs/findings.md gives the reasons for the thresholds.
--
-- Each site is judged by its own ratios, so that one wasteful caller of a wrapper is not lost among tidy ones.
-- The sites that show a symptom are then added up by Place, and the sum must be worth the reader's time.

-- What libc sizes for itself, such as stdio's buffers, is left out. A pool's blocks cost no malloc.
CREATE VIEW _habits AS
SELECT *,
       is_heap AND 2 * temporary_allocs >= allocs AS is_temporary,
       is_heap AND 2 * frees >= allocs AND ifnull(mean_lifetime < 2000, 0) AND NOT grows AS is_short_lived,
       is_heap AND allocated_bytes >= 50 * most_live_bytes AND NOT grows AS is_recycled
FROM (SELECT id, allocs, frees, allocated_bytes, most_live_bytes, unread_bytes, temporary_allocs, mean_lifetime,
             reallocs, realloc_copied_bytes, container_growths, container_copied_bytes, has_hosts,
             kind = 'heap' AS is_heap,
             allocated_bytes - continued_bytes AS final_bytes,
             1.0 * allocated_bytes / allocs AS mean_size,
             max(unwritten_bytes, untouched_bytes) AS unused_bytes,
             4 * (reallocs + container_growths) >= allocs AS grows
      FROM _bounded_sites
      WHERE kind <> 'mmap' AND is_changeable);

-- `basis` is what the message sets the gain against.
CREATE VIEW _symptoms AS
WITH h AS MATERIALIZED (SELECT * FROM _habits)
SELECT 'leak' AS kind, site_id, sum(retained_bytes) AS bytes, count(*) AS count, NULL AS basis
FROM _leaks WHERE _leaks.kind = 'definite' GROUP BY site_id
UNION ALL
-- Growth by a factor leaves slack on purpose. A small buffer that comes and goes wastes calls, not space.
SELECT 'unwritten', id, unused_bytes, allocs, final_bytes FROM h
WHERE unused_bytes >= iif(grows, 0.75, 0.2) * final_bytes AND NOT has_hosts
  AND NOT (mean_size < 1024 AND (is_temporary OR is_short_lived))
UNION ALL
SELECT 'unread', id, unread_bytes, allocs, final_bytes FROM h WHERE 2 * unread_bytes > final_bytes AND NOT has_hosts
UNION ALL
SELECT 'temporary', id, mean_size * temporary_allocs, temporary_allocs, allocs FROM h WHERE is_temporary
UNION ALL
SELECT 'short_lived', id, mean_size * frees, frees, mean_lifetime * frees FROM h
WHERE is_short_lived AND NOT is_temporary
UNION ALL
-- glibc gives a block 32 bytes at least.
SELECT 'small', id, 32 * allocs - allocated_bytes, allocs, allocated_bytes FROM h
WHERE is_heap AND mean_size <= 16 AND NOT (is_temporary OR is_short_lived)
UNION ALL
SELECT 'recycled', id, allocated_bytes - most_live_bytes, allocs, most_live_bytes FROM h
WHERE is_recycled AND NOT (allocs >= 1000 AND (is_temporary OR is_short_lived))
UNION ALL
SELECT 'realloc_growth', id, realloc_copied_bytes, reallocs, NULL FROM h
WHERE is_heap AND 2 * realloc_copied_bytes >= final_bytes
UNION ALL
SELECT 'container_growth', id, container_copied_bytes, container_growths, NULL FROM h WHERE container_growths;

CREATE VIEW _advice AS
WITH least(kind, bytes, count) AS (
    VALUES ('leak', 0, 1), ('unwritten', 65536, 1), ('unread', 65536, 1), ('temporary', 0, 1000),
           ('short_lived', 0, 1000), ('small', 0, 10000), ('recycled', 1048576, 100),
           ('realloc_growth', 65536, 8), ('container_growth', 65536, 8)),
sums AS (
    -- max() picks the row that site_id comes from.
    SELECT s.kind, p.place_id, s.site_id, max(s.bytes), CAST(round(sum(s.bytes)) AS INTEGER) AS bytes,
           sum(s.count) AS count, sum(s.basis) AS basis,
           CAST(round(sum(1.0 * s.bytes * z.bytes_at_peak / z.allocated_bytes)) AS INTEGER) AS peak_bytes
    FROM _symptoms s CROSS JOIN _site_places p ON p.site_id = s.site_id CROSS JOIN _sites z ON z.id = s.site_id
    GROUP BY s.kind, p.place_id)
SELECT s.kind, s.place_id, s.site_id, s.bytes, s.count,
       CASE s.kind
       WHEN 'leak' THEN printf(
           iif(s.count = 1,
               '%,d block is definitely lost, %,d bytes with all that it holds. Free it, or give it an owner.',
               '%,d blocks are definitely lost, %,d bytes with all that they hold. Free them, or give them an owner.'),
           s.count, s.bytes)
       WHEN 'unwritten' THEN printf(
           '%d%% of these %,d bytes are never written. Allocate less, or grow on demand.',
           100 * s.bytes / basis, basis)
       WHEN 'unread' THEN printf(
           '%d%% of these %,d bytes are written and never read. Do not compute or store them.',
           100 * s.bytes / basis, basis)
       WHEN 'temporary' THEN printf(
           '%,d of %,d blocks are freed before the next is allocated. Use the stack, or keep one buffer.',
           s.count, basis)
       WHEN 'short_lived' THEN printf(
           '%,d blocks die after %,d instructions on average. Use the stack or an arena.', s.count, basis / s.count)
       WHEN 'small' THEN printf(
           '%,d blocks average %d bytes, and malloc takes 32 for each. Store them in place, or in an array.',
           s.count, basis / s.count)
       WHEN 'recycled' THEN printf(
           '%,d bytes are allocated, but at most %,d are live at once. Keep and reuse the blocks.',
           s.bytes + basis, basis)
       WHEN 'realloc_growth' THEN printf(
           '%,d reallocs carry over %,d bytes. Start nearer the final size, or grow by a larger factor.',
           s.count, s.bytes)
       WHEN 'container_growth' THEN printf(
           'A container moved to a larger block %,d times, copying %,d bytes. Reserve its size first.',
           s.count, s.bytes)
       END AS message,
       iif(s.kind IN ('leak', 'unwritten', 'unread'), s.peak_bytes, 0) AS peak_bytes
FROM sums s JOIN least ON least.kind = s.kind
WHERE s.bytes >= least.bytes AND s.count >= least.count;

-- One row per piece of advice, the largest gain first.
-- extends: _places
CREATE VIEW findings AS
SELECT a.kind,  -- TEXT: leak, unwritten, unread, temporary, short_lived, small, recycled, realloc_growth or
                -- container_growth; with --collect=variables also unread_field, spread_fields and padding; with
                -- --collect=flow, false_sharing.
       p.function, p.file, p.line,
       a.site_id,  -- INTEGER: The worst of the sites at that Place that the advice covers.
       a.bytes,  -- INTEGER: The gain: bytes that need not be kept, allocated or copied; for false
                 -- sharing, 64 a write.
       a.count,  -- INTEGER: The blocks or calls concerned.
       a.message,  -- TEXT: The evidence, and what to try.
       a.peak_bytes  -- INTEGER: How many of the bytes live at the heap's peak the change would remove; 0 for advice
                     -- on churn alone.
FROM (SELECT * FROM _advice UNION ALL SELECT * FROM _field_advice UNION ALL SELECT * FROM _sharing_advice) a
JOIN _places p ON p.id = a.place_id
ORDER BY a.bytes DESC, a.site_id, a.kind;
