-- The live objects that keep the most bytes alive; in Python, the containers.
-- param limit=20: How many rows to show.
WITH RECURSIVE
-- All that a Python program has hangs from a few tables of the interpreter's. So there a structure also begins where
-- the holders branch, and is shown at its last object that retains three quarters of it.
linked AS MATERIALIZED (
    SELECT object_id AS id, held_by, retained_bytes AS bytes FROM leaks
    WHERE held_by NOTNULL AND EXISTS (SELECT 1 FROM _frames WHERE address ISNULL)),
heads AS MATERIALIZED (
    SELECT object_id AS id, retained_bytes AS bytes FROM leaks
    WHERE held_by ISNULL AND object_id NOTNULL AND EXISTS (SELECT 1 FROM linked)
    UNION ALL
    SELECT l.id, l.bytes FROM linked l JOIN leaks holder ON holder.object_id = l.held_by
    WHERE l.bytes NOT BETWEEN 0.75 * holder.retained_bytes AND holder.retained_bytes
    ORDER BY 2 DESC LIMIT :limit),
chains(head_bytes, head, id, bytes) AS (
    SELECT bytes, id, id, bytes FROM heads
    UNION ALL
    SELECT head_bytes, head, l.id, l.bytes FROM chains c
    JOIN linked l ON l.held_by = c.id AND l.bytes BETWEEN 0.75 * head_bytes AND c.bytes)
SELECT object_id AS object, place(function, file, line) AS place, kind, root, size, retained_bytes
FROM leaks
WHERE iif(EXISTS (SELECT 1 FROM heads),
          object_id IN (SELECT id FROM (SELECT id, min(bytes) FROM chains GROUP BY head)), held_by IS NULL)
ORDER BY retained_bytes DESC, object_id NULLS LAST
LIMIT :limit;
