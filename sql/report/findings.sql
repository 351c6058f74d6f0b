-- Findings
-- empty: None.
SELECT kind, bytes, count, site_id AS site, place(function, file, line) AS place, message AS detail
FROM findings
LIMIT 10;
