-- The weightiest notice of those that make the heap's figures mean something else.
SELECT message FROM notices
JOIN json_each('["static_binary", "no_preload", "heap_unseen", "recording_cut", "sampled", "period"]') ON value = kind
ORDER BY key LIMIT 1
