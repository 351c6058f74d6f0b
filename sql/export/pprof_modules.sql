-- The program comes first.
SELECT ifnull(path, ''), build_id, address, address + size FROM modules ORDER BY id;
