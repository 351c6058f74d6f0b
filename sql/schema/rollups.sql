-- Heap sites added up along their call stacks. A site counts once for a function or a call, however often
-- its stack repeats it.

CREATE VIEW _heap_frames AS
SELECT s.id AS site_id, f.depth, f.function
FROM _sites s CROSS JOIN frames f ON f.stack_id = s.stack_id
WHERE s.kind = 'heap';

-- One row per function on the stack of any heap site, with all that was allocated below it.
-- extends: _places
CREATE VIEW heap_by_function AS
SELECT f.function,
       sum(s.allocs) AS allocs,  -- INTEGER: Blocks allocated.
       sum(s.allocated_bytes) AS allocated_bytes,  -- INTEGER: Bytes requested.
       sum(s.live_objects) AS live_objects,  -- INTEGER: Blocks not yet freed.
       sum(s.live_bytes) AS live_bytes,  -- INTEGER: Bytes not yet freed.
       sum(s.bytes_at_peak) AS bytes_at_peak,  -- INTEGER: Bytes live when the process's heap peaked.
       sum(s.allocs * (s.function = f.function)) AS self_allocs,  -- INTEGER: Blocks whose Place is in it.
       sum(s.allocated_bytes * (s.function = f.function))
           AS self_allocated_bytes  -- INTEGER: Bytes requested whose Place is in it.
FROM (SELECT DISTINCT site_id, function FROM _heap_frames) f JOIN sites s ON s.id = f.site_id
GROUP BY f.function;

-- One row per call on the stack of any heap site, with all that was allocated below it.
-- extends: heap_by_function
CREATE VIEW heap_by_caller AS
SELECT c.caller,  -- TEXT: The function that calls.
       c.callee,  -- TEXT: The function that is called.
       sum(s.allocs) AS allocs, sum(s.allocated_bytes) AS allocated_bytes, sum(s.live_objects) AS live_objects,
       sum(s.live_bytes) AS live_bytes, sum(s.bytes_at_peak) AS bytes_at_peak
FROM (SELECT DISTINCT site_id, lead(function) OVER (PARTITION BY site_id ORDER BY depth) AS caller, function AS callee
      FROM _heap_frames) c
JOIN _sites s ON s.id = c.site_id
WHERE c.caller IS NOT NULL
GROUP BY c.caller, c.callee;

-- The heap as a tree of calls, outermost first. A node has all that was allocated below it.
-- extends: heap_by_function
CREATE VIEW heap_tree AS
SELECT n.path,  -- TEXT: The functions from the root to this node, joined by ' > '.
       n.parent_path,  -- TEXT: The path of its parent; NULL for a root.
       n.level AS depth,  -- INTEGER: 0 for a root.
       n.function,
       sum(s.allocs) AS allocs, sum(s.allocated_bytes) AS allocated_bytes, sum(s.live_objects) AS live_objects,
       sum(s.live_bytes) AS live_bytes, sum(s.bytes_at_peak) AS bytes_at_peak
FROM (SELECT site_id, function, row_number() OVER outside_in - 1 AS level,
             group_concat(function, ' > ') OVER outside_in AS path,
             group_concat(function, ' > ') OVER (outside_in ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
                 AS parent_path
      FROM _heap_frames
      WINDOW outside_in AS (PARTITION BY site_id ORDER BY depth DESC)) n
JOIN _sites s ON s.id = n.site_id
GROUP BY n.path;
