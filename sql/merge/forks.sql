-- Makes the totals count once what a parent did before a fork; plan_forks.sql has the statements.

-- A profile from an earlier release names only its parent, whose own profile may name the next.
WITH RECURSIVE known AS MATERIALIZED (
    SELECT own.run_id AS child, a.* FROM _ancestry own JOIN _ancestry a USING (process_id)
    WHERE own.forks_back = 0 AND own.run_id < 0 AND a.forks_back = 1),
chain(process_id, forks_back, run_id, instructions, base, last) AS (
    -- max() picks the row.
    SELECT process_id, max(forks_back), run_id, instructions, base_object_id, NULL FROM _ancestry
    WHERE forks_back AND run_id < 0 GROUP BY process_id
    UNION
    SELECT c.process_id, c.forks_back + 1, k.run_id, k.instructions, base, base + last_object_id - base_object_id
    FROM chain c JOIN known k ON k.child = c.run_id AND k.instructions < c.instructions)
INSERT INTO _ancestry(process_id, forks_back, run_id, instructions, base_object_id, last_object_id, has_tables)
SELECT *, 0 FROM chain WHERE last NOTNULL GROUP BY process_id, forks_back;

-- Of a run that is here twice, max() picks the later snapshot.
CREATE TEMP TABLE runs(run_id INTEGER PRIMARY KEY, objects INTEGER, process_id INTEGER, base_object_id INTEGER);
INSERT INTO runs
SELECT run_id, max(last_object_id - base_object_id), process_id, base_object_id FROM _ancestry WHERE forks_back = 0
GROUP BY run_id;

-- A row per forked process. Of those in one family that have no ancestor here, the one that was forked last stands in
-- for the ancestors: it keeps what it inherited.
CREATE TEMP TABLE forks(process_id INTEGER PRIMARY KEY, has_tables INTEGER, has_parent INTEGER, stands_in INTEGER);
WITH children AS (
    -- max() picks the row that run_id and instructions come from.
    SELECT process_id, max(forks_back), run_id AS family, instructions AS branched_at, sum(has_tables) AS has_tables,
           sum(forks_back = 1 AND run_id IN (SELECT run_id FROM runs)) AS has_parent,
           sum(run_id IN (SELECT run_id FROM runs)) AS ancestors
    FROM _ancestry
    WHERE forks_back
    GROUP BY process_id)
INSERT INTO forks
SELECT process_id, has_tables, has_parent,
       NOT ancestors AND row_number() OVER (
           PARTITION BY family ORDER BY ancestors > 0, branched_at DESC, inherited_instructions DESC, inherited_allocs DESC,
           process_id) = 1
FROM children JOIN processes ON id = process_id;

-- Those whose inheritance is subtracted now, and was not in an earlier merge.
CREATE TEMP TABLE heirs(process_id INTEGER PRIMARY KEY);
INSERT INTO heirs SELECT process_id FROM temp._inherited_process JOIN forks USING (process_id) WHERE NOT stands_in;

-- Mappings have no rows in `leaks`. What a child still has of them counts as inherited, up to what it did inherit.
UPDATE _sites SET live_objects = live_objects - objects, live_bytes = live_bytes - bytes
FROM (SELECT site_id, sum(min(p.live_objects, i.live_objects)) AS objects, sum(min(p.live_bytes, i.live_bytes)) AS bytes
      FROM temp._inherited_sites i CROSS JOIN _process_sites p ON p.process_id = i.process_id AND p.site_id = i.id
      WHERE i.process_id IN heirs AND i.id IN (SELECT id FROM _sites WHERE kind = 'mmap')
      GROUP BY site_id)
WHERE id = site_id;
UPDATE process SET mapped_bytes = mapped_bytes - mapped, overhead_bytes = overhead_bytes - overhead
FROM (SELECT sum(min(p.mapped_bytes, i.mapped_bytes)) AS mapped,
             sum(min(p.overhead_bytes, i.overhead_bytes)) AS overhead
      FROM temp._inherited_process i JOIN processes p ON p.id = i.process_id
      WHERE p.id IN heirs)
WHERE mapped NOTNULL;

SELECT statement FROM reduction_steps WHERE EXISTS (SELECT 1 FROM heirs) AND target NOT IN (SELECT name FROM absences);

-- Several children may each resize their copy of one block.
UPDATE _sites SET continued_bytes = allocated_bytes WHERE continued_bytes > allocated_bytes;

-- Every profile says how much of these three it inherited, even one without its parent's tables.
UPDATE process
SET (instructions, allocs, allocated_bytes, inherited_instructions, inherited_allocs, inherited_allocated_bytes) = (
    SELECT sum(instructions - inherited_instructions * (NOT keeps)), sum(allocs - inherited_allocs * (NOT keeps)),
           sum(allocated_bytes - inherited_allocated_bytes * (NOT keeps)), sum(inherited_instructions * keeps),
           sum(inherited_allocs * keeps), sum(inherited_allocated_bytes * keeps)
    FROM (SELECT *, id IN (SELECT process_id FROM forks WHERE stands_in) AS keeps FROM processes));

-- A child's timeline starts with the interval in which it was forked. min() picks that row.
UPDATE process_timeline SET allocs = allocs - inherited_allocs, frees = frees - inherited_frees
FROM (SELECT row_id, min(at), inherited_allocs, inherited_frees
      FROM (SELECT t.rowid AS row_id, t.process_id, at, ifnull(i.instructions, i.duration) AS forked_at,
                   i.allocs - (sum(t.allocs) OVER so_far - t.allocs) AS inherited_allocs,
                   i.frees - (sum(t.frees) OVER so_far - t.frees) AS inherited_frees
            FROM process_timeline t JOIN temp._inherited_process i USING (process_id)
            WHERE t.process_id IN heirs
            WINDOW so_far AS (PARTITION BY t.process_id ORDER BY at, t.rowid))
      WHERE at > forked_at GROUP BY process_id)
WHERE process_timeline.rowid = row_id;
CREATE TEMP TABLE fork_times AS
SELECT process_id AS heir, ifnull(instructions, duration) AS forked_at FROM temp._inherited_process;
DELETE FROM process_timeline
WHERE process_id IN heirs AND at <= (SELECT forked_at FROM fork_times WHERE heir = process_id);

-- A child's rows for phases, contexts and threads that were over at the fork.
WITH RECURSIVE used(id) AS (
    SELECT id FROM contexts WHERE process_id IN heirs AND (total_instructions OR instructions OR entries)
    UNION SELECT producer_context_id FROM context_flows WHERE producer_context_id NOTNULL
    UNION SELECT parent_id FROM used JOIN contexts USING (id) WHERE parent_id NOTNULL)
DELETE FROM contexts WHERE process_id IN heirs AND id NOT IN used;
DELETE FROM phases
WHERE process_id IN heirs AND ifnull(NOT instructions, ended_at <= (SELECT forked_at FROM fork_times WHERE heir = process_id));
DELETE FROM threads
WHERE process_id IN heirs
  AND ifnull(NOT instructions, NOT allocs AND ended_at NOTNULL)
  AND id NOT IN (SELECT producer_thread_id FROM thread_flows WHERE producer_thread_id NOTNULL
                 UNION SELECT thread_id FROM _cache_line_users
                 UNION SELECT thread_id FROM contexts WHERE thread_id NOTNULL);
DELETE FROM notices WHERE process_id IN heirs AND kind = 'forked';

-- A child that only inherited an error was not the first to have it. min() picks the row.
UPDATE _errors SET process_id = p.process_id, thread_id = p.thread_id, object_id = p.object_id
FROM (SELECT error_id, min(process_id) AS process_id, thread_id, object_id FROM _process_errors GROUP BY error_id) p
WHERE p.error_id = _errors.id AND _errors.process_id IN heirs;

-- A later merge may bring the parent.
SELECT printf('CREATE TABLE main.%s AS SELECT * FROM temp.%s WHERE process_id NOT IN heirs', store, store) AS statement
FROM inherited_tables
WHERE EXISTS (SELECT 1 FROM temp._inherited_process WHERE process_id NOT IN heirs)
  AND name NOT IN (SELECT name FROM absences);
