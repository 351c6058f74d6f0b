-- Findings
-- empty: None.
SELECT kind, bytes, count, site_id AS site, function, file, line, message AS detail
FROM findings
LIMIT 10;
