-- Notices: what the baseline missed
-- needs: baseline
SELECT DISTINCT kind, message
FROM baseline.notices
WHERE kind IN ('static_binary', 'no_preload', 'heap_unseen', 'recording_cut', 'killed', 'exec',
               'children', 'children_untraced')
ORDER BY kind;
