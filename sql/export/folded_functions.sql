-- Functions, as frames and then as stacks of one frame.
SELECT id, name, NULL, NULL, NULL, NULL, 0, 0, 0 FROM functions ORDER BY id;

SELECT json_array(id), instructions FROM functions ORDER BY id;
