-- The live objects that keep the most bytes alive, each at the head of its structure.
-- param limit=20: How many rows to show.
SELECT object_id AS object, place(function, file, line) AS place, kind, root, size, retained_bytes
FROM leaks
WHERE held_by IS NULL
ORDER BY retained_bytes DESC, object_id NULLS LAST
LIMIT :limit;
