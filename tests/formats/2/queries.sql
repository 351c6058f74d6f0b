-- The sample `packed` is of tests/programs/heap/shapes.c, with --save=packed. Each answer below follows from that source.
-- The samples `analyses` and `native` are of tests/programs/comparing/tenant.c, also packed. All are of release 0.2.0.

SELECT kind, count(*), sum(size) FROM leaks WHERE function = 'new_link' GROUP BY 1 ORDER BY 1;
-- definite|3|2800
-- indirect|3|1624
-- possible|2|408
-- reachable|3|72

SELECT l.size, holder.size, l.root, l.retained_bytes FROM leaks l JOIN objects holder ON holder.id = l.held_by
WHERE l.function = 'new_link' AND l.root NOTNULL ORDER BY 1;
-- 24|16|chain|56
-- 32|24|chain|32
-- 208|200|interior|208

SELECT size, retained_bytes FROM leaks WHERE kind = 'definite' AND function = 'new_link' ORDER BY 1;
-- 400|1224
-- 800|1600
-- 1600|1600

SELECT size / 4096, writes, previous_id IS id - 1, freed_at IS NULL FROM objects
WHERE function = 'remap' AND kind = 'mmap' ORDER BY id;
-- 4|10|0|0
-- 1000|20|1|0
-- 8|30|1|0
-- 9|40|1|1

SELECT count(*) FROM objects old JOIN objects new ON new.previous_id = old.id AND new.allocated_at = old.freed_at;
-- 3

SELECT size, unwritten_bytes FROM objects WHERE thread_id = 2 AND function = 'worker' ORDER BY id;
-- 11|0
-- 11|0
-- 11|0
-- 7|7

SELECT function FROM objects WHERE address = (SELECT address FROM objects WHERE size = 300000);
-- wide

SELECT count(*), sum(size) FROM objects WHERE site_id IN (SELECT id FROM sites WHERE function = 'narrow');
-- 5|100000
