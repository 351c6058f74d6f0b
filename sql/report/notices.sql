-- Notices: what limits this profile
SELECT kind, message
FROM notices
-- These caps change no figure of the report.
WHERE kind NOT IN ('shadow_capped', 'objects_capped', 'states_skipped', 'realloc_sizes_capped')
-- Merged processes tend to say the same.
GROUP BY kind, message
ORDER BY kind, message;
