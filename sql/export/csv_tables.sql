-- Each table, and whether to leave it out. The names become those of files, so they must be plain.
SELECT name, name GLOB 'heap_*' AND (SELECT count(*) FROM sites) > 20000
FROM main._tables
WHERE unavailable IS NULL AND name NOT GLOB '_*' AND name NOT GLOB '*[^a-z0-9_]*'
ORDER BY name;
