-- Advice about the heap. docs/findings.md gives the thresholds; each is set so that a small or tidy program
-- gets no advice at all.

-- The sites of each Place, added up. Blocks that libc sizes for itself, such as stdio's, are left out.
CREATE VIEW _place_totals AS
SELECT p.place_id, s.id AS site_id, max(s.allocated_bytes) AS largest_site_bytes,
       sum(s.allocs) AS allocs, sum(s.frees) AS frees, sum(s.allocated_bytes) AS allocated_bytes,
       sum(s.allocated_bytes - s.continued_bytes) AS final_bytes, sum(s.peak_bytes) AS peak_bytes,
       sum(s.bytes_at_peak) AS bytes_at_peak, sum(s.unwritten_bytes) AS unwritten_bytes,
       sum(s.untouched_bytes) AS untouched_bytes, sum(s.unread_bytes) AS unread_bytes,
       sum(s.temporary_allocs) AS temporary_allocs, sum(s.mean_lifetime * s.frees) / sum(s.frees) AS mean_lifetime,
       sum(s.reallocs) AS reallocs, sum(s.realloc_copied_bytes) AS realloc_copied_bytes,
       sum(s.regrowths) AS regrowths, sum(s.regrown_bytes) AS regrown_bytes, sum(s.has_hosts) AS has_hosts
FROM _sites s JOIN _site_places p ON p.site_id = s.id
WHERE s.kind <> 'mmap' AND s.is_changeable
GROUP BY p.place_id;

CREATE VIEW _lost_places AS
SELECT p.place_id, l.site_id, max(l.retained_bytes) AS largest_site_bytes, sum(l.retained_bytes) AS bytes,
       sum(l.blocks) AS blocks
FROM (SELECT site_id, sum(retained_bytes) AS retained_bytes, count(*) AS blocks
      FROM _leaks WHERE kind = 'definite' GROUP BY site_id) l
JOIN _site_places p ON p.site_id = l.site_id
GROUP BY p.place_id;

CREATE VIEW _advice AS
WITH t AS MATERIALIZED (
    SELECT *,
           regrowths >= 8 AND regrown_bytes >= 65536 AS regrows,
           reallocs >= 8 AND realloc_copied_bytes >= 65536 AND 2 * realloc_copied_bytes >= final_bytes AS reallocates,
           temporary_allocs >= 1000 AND 2 * temporary_allocs >= allocs AS is_temporary,
           frees >= 1000 AND 2 * frees >= allocs AND mean_lifetime < 2000 AS is_short_lived,
           max(unwritten_bytes, untouched_bytes) AS unused_bytes
    FROM _place_totals)
SELECT 'leak' AS kind, place_id, site_id, bytes, blocks AS count,
       printf('%,d %s definitely lost, %,d bytes with all that %s. Free %s, or give %s an owner.', blocks,
              iif(blocks = 1, 'block is', 'blocks are'), bytes, iif(blocks = 1, 'it holds', 'they hold'),
              iif(blocks = 1, 'it', 'them'), iif(blocks = 1, 'it', 'them')) AS message
FROM _lost_places
UNION ALL
SELECT 'unwritten', place_id, site_id, unused_bytes, allocs,
       printf('%d%% of these %,d bytes are never written. Allocate less, or grow on demand.',
              100 * unused_bytes / final_bytes, final_bytes)
FROM t
WHERE unused_bytes >= 65536 AND 5 * unused_bytes >= final_bytes AND NOT (has_hosts OR regrows OR reallocates)
UNION ALL
SELECT 'unread', place_id, site_id, unread_bytes, allocs,
       printf('%d%% of these %,d bytes are written and never read. Do not compute or store them.',
              100 * unread_bytes / final_bytes, final_bytes)
FROM t
WHERE unread_bytes >= 65536 AND 2 * unread_bytes >= final_bytes AND NOT has_hosts
UNION ALL
SELECT 'temporary', place_id, site_id, allocated_bytes / allocs * temporary_allocs, temporary_allocs,
       printf('%,d of %,d blocks are freed before the next is allocated. Use the stack, or keep one buffer.',
              temporary_allocs, allocs)
FROM t WHERE is_temporary
UNION ALL
SELECT 'short_lived', place_id, site_id, allocated_bytes / allocs * frees, frees,
       printf('%,d blocks die after %,d instructions on average. Use the stack or an arena.', frees, mean_lifetime)
FROM t WHERE is_short_lived AND NOT (is_temporary OR regrows OR reallocates)
UNION ALL
-- glibc gives a block 32 bytes at least.
SELECT 'small', place_id, site_id, 32 * allocs - allocated_bytes, allocs,
       printf('%,d blocks average %d bytes, and malloc takes 32 for each. Store them in place, or in an array.',
              allocs, allocated_bytes / allocs)
FROM t WHERE allocs >= 10000 AND allocated_bytes <= 16 * allocs AND NOT is_temporary
UNION ALL
SELECT 'recycled', place_id, site_id, allocated_bytes - peak_bytes, allocs,
       printf('%,d bytes are allocated, but at most %,d are live at once. Keep and reuse the blocks.',
              allocated_bytes, peak_bytes)
FROM t
WHERE allocs >= 100 AND allocated_bytes >= 1048576 AND allocated_bytes >= 50 * peak_bytes
  AND NOT (is_temporary OR is_short_lived OR regrows OR reallocates)
UNION ALL
SELECT 'realloc_growth', place_id, site_id, realloc_copied_bytes, reallocs,
       printf('%,d reallocs carry over %,d bytes. Start nearer the final size, or grow by a factor.',
              reallocs, realloc_copied_bytes)
FROM t WHERE reallocates
UNION ALL
SELECT 'container_growth', place_id, site_id, regrown_bytes, regrowths,
       printf('A container moved to a larger block %,d times, copying %,d bytes. Reserve its size first.',
              regrowths, regrown_bytes)
FROM t WHERE regrows;

-- One row per piece of advice, the largest gain first.
-- extends: _places
CREATE VIEW findings AS
SELECT a.kind,  -- TEXT: leak, unwritten, unread, temporary, short_lived, small, recycled, realloc_growth or
                -- container_growth.
       p.function, p.file, p.line,
       a.site_id,  -- INTEGER: The largest of the sites at that Place, all of which the advice covers.
       a.bytes,  -- INTEGER: The gain: bytes that need not be kept, allocated or copied.
       a.count,  -- INTEGER: The blocks or calls concerned.
       a.message  -- TEXT: The evidence, and what to try.
FROM _advice a JOIN _places p ON p.id = a.place_id
ORDER BY a.bytes DESC, a.site_id;
