-- Notices: what limits this profile
SELECT kind, message
FROM notices
-- The same as `memq run` ends with; see _closing.sql.
WHERE kind <> 'shadow_capped'
-- Merged processes tend to say the same.
GROUP BY kind, message
ORDER BY kind, message;
