-- Adds the open profile's other tables, now that its sites have their ids.

SELECT statement FROM due_steps WHERE position >= (SELECT rowid FROM tables WHERE name = '_sites') ORDER BY position;
