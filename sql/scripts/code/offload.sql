-- Functions to offload, ranked by instructions * (1 - nonlocal_ratio).
-- That is the work which needs no memory beyond the function's stack, and so none moved to the device.
-- param limit=20: How many rows to show.
SELECT i.offload_rank AS rank, i.function,
       CAST(round(f.instructions * (1 - i.nonlocal_ratio)) AS INTEGER) AS score, f.instructions, f.calls,
       round(i.nonlocal_ratio, 3) AS nonlocal_ratio, round(i.flow_ratio, 2) AS flow_ratio,
       round(i.bytes_per_access, 1) AS bytes_per_access
FROM intensity i
JOIN functions f ON f.id = i.function_id
ORDER BY i.offload_rank, i.function_id
LIMIT :limit;
