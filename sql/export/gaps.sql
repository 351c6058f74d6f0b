-- The notices that concern every format.
SELECT DISTINCT message FROM notices
WHERE kind IN ('static_binary', 'no_preload', 'heap_unseen', 'recording_cut', 'pool_fn_missed', 'pool_fn_mismatch');
