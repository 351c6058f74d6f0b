-- Adds the open profile's other tables, now that its sites have their ids, and closes it.

SELECT statement FROM steps JOIN this USING (is_merged)
WHERE position >= (SELECT rowid FROM tables WHERE name = '_sites') AND name NOT IN (SELECT name FROM absences)
ORDER BY position;

COMMIT;
DETACH input;
