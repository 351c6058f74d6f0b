-- What the charts show: the heap, and the resident set or, where only the native recorder knows that, the mappings.
SELECT seconds, live_bytes, max_live_bytes, iif(:is_native, resident_bytes, mapped_bytes)
-- Older profiles lack the column.
FROM timeline NATURAL LEFT JOIN (SELECT NULL AS resident_bytes)
ORDER BY at
