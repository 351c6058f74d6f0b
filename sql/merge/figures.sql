-- Adds the open profile's other tables, now that its sites have their ids.

SELECT statement FROM due_steps WHERE turn >= (SELECT turn FROM tables WHERE name = '_sites') ORDER BY turn;
