-- Leaks
-- empty: None.
DELETE FROM _report_sites;
INSERT INTO _report_sites
SELECT kind, function, file, line, site_id, sum(size), count(*)
FROM leaks
WHERE kind NOT IN ('reachable', 'suppressed')
GROUP BY kind, site_id;

SELECT * FROM (SELECT kind, bytes, objects, site_id AS site, function, file, line, detail
               FROM _report_places
               ORDER BY instr('definite indirect possible', kind), bytes DESC, site)
UNION ALL
SELECT 'unknown', sum(size), count(*), NULL, NULL, NULL, NULL,
       'The program''s memory could not be read, so any of these may have leaked.'
FROM leaks
WHERE kind IS NULL
GROUP BY kind
UNION ALL
SELECT DISTINCT 'unknown', NULL, NULL, NULL, NULL, NULL, NULL, 'Not all of the heap could be checked; see the notices.'
FROM notices
WHERE kind IN ('static_binary', 'no_preload', 'heap_unseen', 'own_allocator');
