-- The sample `analyses` is of `tenant lrsot`, from tests/programs/comparing/tenant.c, with --collect=all --save=pointers,shadow.
-- Each answer below follows from that source. `default` is of landmarks.cpp with no options, and `merged` of
-- `analyses` and `tenant ol` with --collect=all.

SELECT state, exit_code, (SELECT count(*) FROM threads), (SELECT count(*) FROM phases WHERE name = 'step') FROM process;
-- exited|0|2|5

SELECT function, allocs, allocated_bytes, live_bytes, peak_objects FROM sites
WHERE function IN ('lengthen', 'recycle', 'stretch') ORDER BY function, allocated_bytes;
-- lengthen|2500|60000|60000|2500
-- recycle|200|2000200|0|1
-- stretch|1|102|0|1
-- stretch|1|204|0|1

SELECT old_size, new_size, count FROM realloc_sizes;
-- 102|204|1

SELECT kind, root, count(*), max(retained_bytes) FROM leaks WHERE function <> 'share' GROUP BY 1 ORDER BY 1;
-- definite||1|1003
-- reachable|chain|2500|60000

SELECT count(*) FROM pointers p JOIN objects o ON o.id = p.from_id WHERE o.function = 'lengthen' AND byte_offset = 8;
-- 2499

SELECT byte_offset, size, written FROM shadow
WHERE object_id = (SELECT max(id) FROM objects WHERE function = 'lengthen') ORDER BY byte_offset;
-- 0|1|1
-- 1|7|0
-- 8|8|1
-- 16|8|0

SELECT field, writes FROM fields WHERE type = 'struct link' AND field NOTNULL ORDER BY byte_offset;
-- tag|2500
-- next|2500
-- flag|0

SELECT kind, size, count FROM errors;
-- invalid_write|1|1

SELECT bytes FROM flows WHERE producer = 'lengthen' AND consumer = 'lengthen' AND object_kind = 'heap';
-- 2499

SELECT threads, false_sharing FROM shared_cache_lines WHERE name = 'counters';
-- 2|1

SELECT entries, iterations, carried FROM loops WHERE function = 'lengthen';
-- 1|2500|1
