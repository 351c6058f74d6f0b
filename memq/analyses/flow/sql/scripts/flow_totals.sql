-- What each function takes from others and gives them; needs --collect=flow.
-- param with_stack=0: 1 includes the stack.
-- param limit=20: How many rows to show.
SELECT function, sum(in_bytes) AS in_bytes, sum(in_fresh_bytes) AS in_fresh_bytes, sum(out_bytes) AS out_bytes,
       sum(out_fresh_bytes) AS out_fresh_bytes, sum(own_bytes) AS own_bytes, sum(initial_bytes) AS initial_bytes
FROM function_flows
WHERE :with_stack OR object_kind <> 'stack'
GROUP BY function_id
ORDER BY sum(in_fresh_bytes + out_fresh_bytes) DESC, function
LIMIT :limit;
