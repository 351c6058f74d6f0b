-- Advice about the heap; docs/reference/findings.md lists the main thresholds.
--
-- Each site is judged by its own ratios, so that one wasteful caller of a wrapper is not lost among tidy ones.
-- The sites that show a symptom are then added up by Place, and the sum must be worth the reader's time.
--
-- SQLite compiles a view or a WITH table anew at each mention, even a materialized one, and every run compiles these
-- views when it starts. So those built on _symptoms mention the one before them only once.

-- What libc sizes for itself, such as stdio's buffers, is left out. A pool's blocks cost no malloc. The shapes are
-- those of memq/tables/heap/shapes.h. A merged profile may have sites from before they were recorded.
CREATE VIEW _habits AS
SELECT *,
       is_heap AND 2 * temporary_allocs >= allocs AS is_temporary,
       is_heap AND 2 * frees >= allocs AND ifnull(mean_lifetime < 2000, 0) AND NOT grows AS is_short_lived,
       shape IN ('object', 'node', 'deque') AS is_fixed,
       shape IN ('stream', 'internal') AS is_private,
       -- The lines that fill a deque are one finding, so they must be of one kind.
       shape = 'deque' AND has_grown AS fills_deque,
       allocated_bytes >= 50 * most_live_bytes AND most_live_bytes <= 8 * max_size AS holds_few,
       -- A block can be cut short at its end. Holes further in count once they are most of it.
       2 * (unused_bytes - spare_bytes) >= final_bytes AS is_sparse
FROM (SELECT s.id, allocs, frees, allocated_bytes, unread_bytes, temporary_allocs,
             mean_lifetime, reallocs, realloc_copied_bytes, has_hosts,
             ifnull(container_growths, 0) AS container_growths,
             ifnull(container_copied_bytes, 0) AS container_copied_bytes,
             grows_large, max_size,
             objects_at_peak, unused_at_peak, spare_at_peak, unread_at_peak, outgrown_at_peak,
             -- A Place that --alloc-fn has moved stays where it is.
             iif(p.place_id = s.place_id, ifnull(caller_place_id, p.place_id), p.place_id) AS place_id,
             iif(p.place_id = s.place_id, coalesce(growth_place_id, caller_place_id, p.place_id), p.place_id)
                 AS growth_place_id,
             -- Distant callers that take turns are many sites, and only together show how often memory is reused.
             iif(allocated_bytes >= 50 * peak_share, peak_share, most_live_bytes) AS most_live_bytes,
             ifnull(shape, 'buffer') AS shape,
             kind = 'heap' AS is_heap,
             allocated_bytes - continued_bytes AS final_bytes,
             1.0 * allocated_bytes / allocs AS mean_size,
             max(unwritten_bytes, untouched_bytes) AS unused_bytes,
             ifnull(spare_bytes, max(unwritten_bytes, untouched_bytes)) AS spare_bytes,
             ifnull(is_shrinking, 0) AS is_shrinking,
             growth_place_id NOTNULL OR ifnull(container_growths, 0) AS has_grown,
             4 * (reallocs + ifnull(container_growths, 0)) >= allocs AS grows
      FROM _bounded_sites s CROSS JOIN _site_places p ON p.site_id = s.id
      WHERE kind <> 'mmap' AND is_changeable);

-- `basis` is what the message sets the gain against, and `form` picks the remedy.
CREATE VIEW _symptoms AS
WITH h AS MATERIALIZED (
    SELECT *,
           is_held AND NOT is_fixed AND CASE
           WHEN is_sparse THEN unused_bytes >= 64 * (allocs - reallocs)
           -- Growth by a factor leaves slack on purpose.
           WHEN grows OR has_grown THEN 4 * spare_bytes >= 3 * final_bytes
           -- A small block of malloc's may be a struct with a member or two unset.
           WHEN mean_size < 1024 AND shape = 'buffer' THEN 2 * spare_bytes >= final_bytes AND spare_bytes >= 32 * allocs
           ELSE 5 * spare_bytes >= final_bytes END AS is_oversized
    -- A small block that comes and goes wastes calls, not space.
    FROM (SELECT *, NOT (has_hosts OR is_private OR shape = 'managed'
                         OR mean_size < 1024 AND (is_temporary OR is_short_lived)) AS is_held
          FROM _habits))
SELECT 'leak' AS kind, iif(p.place_id = s.place_id, ifnull(s.caller_place_id, p.place_id), p.place_id) AS place_id,
       l.site_id, l.bytes, l.count, NULL AS basis,
       (s.kind = 'heap') * ifnull(1.0 * l.bytes * s.live_since_peak / s.live_bytes, s.live_since_peak) AS peak_bytes,
       NULL AS form
FROM (SELECT site_id, sum(retained_bytes) AS bytes, count(*) AS count FROM _leaks WHERE kind = 'definite' GROUP BY 1) l
CROSS JOIN _sites s ON s.id = l.site_id CROSS JOIN _site_places p ON p.site_id = l.site_id
WHERE s.shape IS NOT 'managed' OR s.is_changeable
UNION ALL
SELECT 'unwritten', place_id, id, iif(is_sparse, unused_bytes, spare_bytes), allocs, final_bytes,
       is_heap * iif(is_sparse, unused_at_peak, spare_at_peak), iif(is_sparse AND shape <> 'table', 'sparse', shape)
FROM h WHERE is_oversized
UNION ALL
SELECT 'oversized_type', place_id, id, unused_bytes + iif(2 * unread_bytes > final_bytes, unread_bytes, 0), allocs,
       final_bytes, is_heap * (unused_at_peak + iif(2 * unread_bytes > final_bytes, unread_at_peak, 0)), shape
FROM h
WHERE is_held AND is_fixed AND max(unused_bytes, unread_bytes) > max(final_bytes / 2, 64 * allocs)
UNION ALL
SELECT 'unread', place_id, id, unread_bytes, allocs, final_bytes, is_heap * unread_at_peak, shape FROM h
-- In a small block, half may be padding that was copied along.
WHERE iif(mean_size < 1024, 4 * unread_bytes >= 3 * final_bytes, 2 * unread_bytes > final_bytes)
  AND NOT (has_hosts OR is_fixed) AND NOT is_private
UNION ALL
SELECT 'temporary', place_id, id, mean_size * temporary_allocs, temporary_allocs, allocs, 0, shape FROM h
WHERE is_temporary AND NOT fills_deque
UNION ALL
SELECT 'short_lived', place_id, id, mean_size * frees, frees, mean_lifetime * frees, 0, shape FROM h
WHERE is_short_lived AND NOT (is_temporary OR fills_deque)
UNION ALL
-- No finding by itself: the other blocks of such a line that the same change does away with.
SELECT 'transient', place_id, id, mean_size * others, others, NULL, 0, shape
FROM (SELECT *, iif(holds_few, frees, temporary_allocs) - is_temporary * temporary_allocs AS others FROM h)
WHERE is_heap AND others AND (is_temporary OR NOT is_short_lived) AND NOT fills_deque
  AND (place_id, shape) IN (SELECT place_id, shape FROM h WHERE is_temporary OR is_short_lived)
UNION ALL
-- glibc gives a block 32 bytes at least.
SELECT 'small', place_id, id, 32 * allocs - allocated_bytes, allocs, allocated_bytes, 0, shape FROM h
WHERE is_heap AND mean_size <= 16 AND NOT (is_temporary OR is_short_lived OR grows) AND NOT is_private
UNION ALL
SELECT 'recycled', iif(fills_deque, growth_place_id, place_id), id, allocated_bytes - most_live_bytes, allocs,
       most_live_bytes, 0, shape FROM h
WHERE is_heap AND allocated_bytes >= 50 * most_live_bytes AND NOT grows
UNION ALL
-- A container of the right size has no spare room and no old block beside the new one. A table needs its room.
-- Large containers and small ones are two findings, since they take different changes even in one helper.
-- The line that grows containers also gave spare room to those that never outgrew their first block.
SELECT iif(grows_large, 'large_growth', 'growth'), growth_place_id, id,
       container_copied_bytes + pays * realloc_copied_bytes, container_growths + pays * reallocs, pays * reallocs,
       outgrown_at_peak + iif(shape = 'table' OR is_oversized OR unused_bytes ISNULL, 0,
                              -- Under 16 bytes at a block's end pass for padding. But elements with padding leave
                              -- more than this, counting the blocks that they outgrew.
                              iif(unused_bytes - spare_bytes <= 8 * objects_at_peak, unused_at_peak, spare_at_peak)),
       CASE WHEN objects_at_peak >= 100 AND shape <> 'table' THEN 'many'
            WHEN allocated_bytes < 1.4 * (realloc_copied_bytes + container_copied_bytes) AND shape = 'buffer'
            THEN 'steps'
            ELSE shape END
FROM (SELECT *, NOT is_shrinking AND 2 * realloc_copied_bytes >= final_bytes AS pays FROM h)
WHERE is_heap AND NOT is_fixed AND shape NOT IN ('internal', 'managed')
  AND (has_grown OR pays OR (place_id, shape) IN (SELECT growth_place_id, shape FROM h WHERE has_grown OR reallocs));

-- The symptoms added up by line. `kin` is the same for the rows that may take one change, and NULL if none does.
CREATE VIEW _line_symptoms AS
SELECT *, row_number() OVER () AS id,
       CASE WHEN kind IN ('temporary', 'short_lived', 'transient')
            -- A stream allocates at each line that uses it.
            THEN printf('brief %Q %Q', iif(form = 'stream' AND line NOTNULL, function, source_line), file)
            -- Arrays that one function allocates equally often may be sized by one number.
            WHEN kind IN ('unwritten', 'unread') AND count >= 100 AND form <> 'sparse' AND line NOTNULL
            THEN printf('arrays %Q %Q %d', function, file, count) END AS kin
FROM (SELECT kind, place_id, p.function, p.file, p.line,
             -- A template's instances are as many Places, but one line to change.
             iif(p.line NOTNULL AND instr(p.function, '<'), printf('%s:%d', p.file, p.line), p.id) AS source_line,
             -- max() picks the row that site_id and form come from.
             site_id, max(bytes), group_concat(site_id) AS site_ids,
             -- One container that is trimmed has made its peak already. Of many, all but the last are trimmed by then.
             iif(2 * total(peak_bytes * (form = 'many')) > total(peak_bytes), 'many', nullif(form, 'many')) AS form,
             CAST(round(sum(bytes)) AS INTEGER) AS bytes,
             sum(count) AS count, CAST(round(sum(basis)) AS INTEGER) AS basis,
             CAST(round(sum(peak_bytes)) AS INTEGER) AS peak_bytes
      FROM _symptoms s CROSS JOIN _places p ON p.id = s.place_id
      -- An interpreter decides how it allocates. Its program decides only what it computes and keeps.
      WHERE form IS NOT 'managed' OR kind = 'unread'
      GROUP BY kind, source_line);

-- One row per change that is worth making. Its largest symptom leads: it gives the kind, the Place and the evidence.
CREATE VIEW _changes AS
WITH least(kind, bytes, count) AS (
    VALUES ('leak', 0, 1), ('unwritten', 65536, 1), ('oversized_type', 65536, 1), ('unread', 65536, 1),
           ('temporary', 0, 1000), ('short_lived', 0, 1000), ('small', 0, 10000), ('recycled', 1048576, 100),
           ('growth', 65536, 8), ('large_growth', 65536, 8)),
led AS (
    -- Arrays with one size have about the same share to spare.
    SELECT *, iif(kin ISNULL OR kind IN ('unwritten', 'unread')
                                AND abs(1.0 * bytes / basis - first_value(1.0 * bytes / basis) OVER kin) > 0.1,
                  id, first_value(id) OVER kin) AS leader_id
    FROM _line_symptoms
    WINDOW kin AS (PARTITION BY kin ORDER BY kind = 'transient', bytes DESC, site_id)),
sums AS (
    SELECT *, sum(bytes) OVER change AS all_bytes, sum(count) OVER change AS all_count,
           sum(count * (kind <> 'transient')) OVER change AS shown_count,
           sum(peak_bytes) OVER change AS all_peak_bytes, group_concat(site_ids) OVER change AS all_site_ids,
           min(line) OVER change AS first_line, max(line) OVER change AS last_line
    FROM led
    WINDOW change AS (PARTITION BY leader_id))
SELECT iif(s.kind GLOB '*growth', iif(2 * basis > s.count, 'realloc_growth', 'container_growth'), s.kind) AS kind,
       place_id, site_id, form, s.bytes, s.count, basis,
       all_bytes, all_count, all_peak_bytes, all_site_ids, first_line, last_line
FROM sums s JOIN least ON least.kind = s.kind
WHERE id = leader_id AND all_bytes >= least.bytes AND shown_count >= least.count;

-- What can be done at the line depends on what the blocks are. Form '*' is for the rest.
CREATE VIEW _remedies(kinds, form, remedy) AS VALUES
    ('unwritten', '*', 'Allocate less, or grow on demand.'),
    ('unwritten', 'vector', 'Reserve only what is needed, or shrink it to fit once it is complete.'),
    ('unwritten', 'string', 'Reserve only what is needed, or shrink it to fit once it is complete.'),
    ('unwritten', 'table', 'Reserve less, or use a vector where the entries are few.'),
    ('unwritten', 'sparse',
     'They lie between bytes in use: make the elements smaller, or store only those that are set.'),
    ('oversized_type', '*',
     'Move the type''s large or rarely set members out of line; --collect=variables names them.'),
    ('oversized_type', 'node', 'Make the value type smaller, or use a vector where the entries are few.'),
    ('oversized_type', 'deque', 'A deque takes a whole chunk for few elements or none. Use a vector or a list.'),
    ('unread', '*',
     'Do not compute or store them, or make the block smaller. If they are fields, --collect=variables names them.'),
    ('unread', 'managed', 'Do not compute or keep these values.'),
    ('unread', 'table', 'Reserve fewer buckets.'),
    ('temporary', '*', 'Use the stack, or keep one buffer. If the block is returned, let the caller pass one in.'),
    ('short_lived', '*', 'Use the stack or an arena.'),
    ('recycled', '*', 'Keep and reuse the blocks.'),
    ('temporary short_lived recycled', 'object', 'Hold the object by value, or reuse one.'),
    ('temporary short_lived recycled', 'node', 'Each entry is a node: use a vector or a flat table, and reuse it.'),
    ('temporary short_lived recycled', 'vector',
     'Keep one container and clear it, or pass a reference in place of a copy.'),
    ('temporary short_lived recycled', 'table', 'Keep one table and clear it.'),
    ('temporary short_lived recycled', 'string',
     'Keep one string and assign to it, or pass a view in place of a copy.'),
    ('temporary short_lived recycled', 'deque',
     'A deque takes new chunks when it is made and as it advances. Use a ring buffer or an allocator that keeps them.'),
    ('temporary short_lived recycled', 'internal',
     'The library allocates them for this call. Make it less often, or reuse its object.'),
    ('temporary short_lived recycled', 'stream',
     'Do without the stream: use to_chars, from_chars or one string that is kept.'),
    ('small', 'string', 'Use a type that holds short text in place, or share equal strings.'),
    ('small', '*', 'Store them in place, or in an array.'),
    ('small', 'node', 'Each entry is a node: use a vector or a flat table.'),
    ('small', 'vector', 'Use a container that holds a few elements in place, or one array for all.'),
    ('container_growth realloc_growth', '*', 'Reserve its size first.'),
    ('container_growth realloc_growth', 'stream', 'A stream cannot reserve: append to a string that does.'),
    ('container_growth realloc_growth', 'buffer', 'Start at the final size, where that is cheap to find.'),
    ('container_growth realloc_growth', 'steps',
     'Start at the final size. To save only the copying, grow by a larger factor.'),
    ('container_growth realloc_growth', 'early',
     'Reserve its size first. If that is unknown, shrink it to fit once it is complete, if the peak comes later.'),
    ('container_growth realloc_growth', 'many',
     'Reserve each one''s size first. If that is unknown, shrinking each to fit once it is complete saves the memory.');

CREATE VIEW _advice AS
WITH changes AS (
    SELECT *, max(iif(kind IN ('temporary', 'short_lived'), all_bytes, 0)) OVER (PARTITION BY place_id) AS brief_bytes,
           -- A container that had its full size before the peak did not make that peak, so trimming it may lower it.
           iif(kind GLOB '*growth' AND form IN ('buffer', 'vector', 'string') AND all_peak_bytes
               AND site_id IN (SELECT s.id FROM _moment_sites m CROSS JOIN _sites s ON s.id = m.site_id
                               WHERE m.at < (SELECT peak_at FROM process) AND NOT s.outgrown_at_peak
                                 AND s.bytes_at_peak BETWEEN 1 AND m.live_bytes),
               'early', form) AS remedy_form
    FROM _changes)
SELECT kind, place_id, site_id, all_bytes AS bytes, all_count AS count,
       CASE kind
       WHEN 'leak' THEN printf(
           iif(count = 1,
               '%,d block is definitely lost, %,d bytes with all that it holds. Free it, or give it an owner.',
               '%,d blocks are definitely lost, %,d bytes with all that they hold. Free them, or give them an owner.'),
           count, bytes)
       WHEN 'unwritten' THEN printf('%d%% of these %,d bytes are never written.', 100 * bytes / basis, basis)
       WHEN 'oversized_type' THEN printf(
           'Of the %,d bytes in each block, %,d are never used.', basis / count, bytes / count)
       WHEN 'unread' THEN printf('%d%% of these %,d bytes are written and never read.', 100 * bytes / basis, basis)
       WHEN 'temporary' THEN printf('%,d of %,d blocks are freed before the next is allocated.', count, basis)
       WHEN 'short_lived' THEN printf('%,d blocks die after %,d %s on average.', count, basis / count,
                                      (SELECT ifnull(time_unit, 'instructions') FROM process))
       WHEN 'small' THEN printf('%,d blocks average %d bytes, and malloc takes 32 for each.', count, basis / count)
       WHEN 'recycled' THEN printf('%,d bytes are allocated, but at most %,d are live at once.', bytes + basis, basis)
       WHEN 'realloc_growth' THEN printf('%,d reallocs carry over %,d bytes.', count, bytes)
       WHEN 'container_growth' THEN printf(
           'A container moved to a larger block %,d times, copying %,d bytes.', count, bytes)
       END
       || CASE WHEN all_count = count THEN ''
               WHEN kind IN ('unwritten', 'unread') THEN printf(
                   ' Lines %d to %d allocate such blocks together, and waste %,d bytes in all.',
                   first_line, last_line, all_bytes)
               WHEN first_line < last_line THEN printf(
                   ' In all, %,d blocks come and go at lines %d to %d.', all_count, first_line, last_line)
               ELSE printf(' In all, %,d blocks come and go here.', all_count) END
       || ifnull((SELECT ' ' || remedy FROM _remedies r WHERE instr(r.kinds, c.kind) AND r.form IN (remedy_form, '*')
                  ORDER BY r.form DESC LIMIT 1), '') AS message,
       all_peak_bytes AS peak_bytes, printf('[%s]', all_site_ids) AS site_ids,
       kind GLOB '*growth' AND form IS NOT 'many' AS is_reserved
FROM changes c
WHERE kind <> 'recycled' OR 2 * brief_bytes < all_bytes;

-- One row for each function that hands out pieces of larger blocks. max() picks the site.
CREATE VIEW _pool_advice AS
SELECT 'pool' AS kind, place_id, id AS site_id, max(allocated_bytes) AS bytes, allocs AS count,
       printf('%s() hands out pieces of these blocks, and memq sees only the whole. To record each piece, declare the '
              || 'function with its arguments in their order, as in --pool-fn=''%s(pool, size)''.', carver, carver)
           AS message,
       0 AS peak_bytes
FROM _sites WHERE carver NOTNULL AND NOT has_hosts AND shape IS NOT 'managed'
GROUP BY carver;

-- One row for each line whose few live blocks keep many pages in memory. max() picks the site.
CREATE VIEW _fragmentation_advice AS
SELECT 'fragmentation' AS kind, place_id, site_id, bytes, count,
       printf('%,d live blocks of %,d bytes in all are spread over pages on which %,d bytes are free. Allocate them '
              || 'apart from the blocks that die around them, as in an array or an arena, or copy the survivors to '
              || 'new blocks. With glibc, malloc_trim(0) then gives back the empty pages.', count, live_bytes, bytes) AS message,
       0 AS peak_bytes
FROM (SELECT p.place_id, s.id AS site_id, max(pinned_bytes), sum(pinned_bytes) AS bytes, sum(live_objects) AS count,
             sum(live_bytes) AS live_bytes
      FROM _sites s CROSS JOIN _site_places p ON p.site_id = s.id
      WHERE pinned_bytes > 2 * (live_bytes + 32 * live_objects)
      GROUP BY p.place_id)
WHERE bytes >= 1048576 AND 20 * bytes >= (SELECT ifnull(resident_bytes, 0) FROM process);

-- One row per piece of advice, in order of `bytes`. Reports rank each `goal` by itself.
-- extends: _places
CREATE VIEW findings AS
SELECT a.kind,  -- TEXT: leak, unwritten, oversized_type, unread, temporary, short_lived, small, recycled,
                -- realloc_growth, container_growth, duplicate, zeros, unused_capacity or pool; with --native,
                -- fragmentation; with --collect=variables also unread_field, spread_fields and padding; with
                -- --collect=flow, false_sharing.
       p.function, p.file, p.line,
       a.site_id,  -- INTEGER: The worst of the sites that the advice covers.
       a.bytes,  -- INTEGER: The gain over the whole run: bytes that need not be kept, allocated or copied; for false
                 -- sharing, 64 a write; for a pool, the bytes that are carved up.
       a.count,  -- INTEGER: The blocks or calls concerned.
       a.message,  -- TEXT: The evidence, and what to try.
       a.peak_bytes,  -- INTEGER: How many of the bytes live at the heap's peak the change would remove; 0 for advice
                      -- on churn alone. Merged processes have no common peak, so there it is otherwise NULL.
       iif(a.kind IN ('leak', 'unwritten', 'oversized_type', 'unread', 'unread_field', 'padding', 'pool',
                      'fragmentation', 'duplicate', 'zeros', 'unused_capacity')
           OR 100 * a.peak_bytes > (SELECT peak_bytes FROM process),
           'footprint', 'churn') AS goal,  -- TEXT: footprint if the change saves memory; churn if it saves time.
       a.peak_fall_bytes  -- INTEGER: How much lower the peak would be. That is less than `peak_bytes` if another
                          -- moment of the run would become the peak.
FROM _weighed_advice a
JOIN _places p ON p.id = a.place_id
ORDER BY a.bytes DESC, a.site_id, a.kind;
