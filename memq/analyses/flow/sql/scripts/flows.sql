-- Who feeds whom, and through which site or variable; needs --collect=flow.
-- param function=*: A GLOB for the producer or the consumer.
-- param with_stack=0: 1 includes the stack.
-- param with_own=0: 1 includes what a function reads back itself, and bytes that nothing wrote.
-- param limit=20: How many rows to show.
SELECT producer, consumer, object_kind AS kind, site_id AS site, through, bytes, addresses, fresh_bytes
FROM _carried_flows
WHERE (producer GLOB :function OR consumer GLOB :function)
  AND (:with_stack OR object_kind <> 'stack')
  AND (:with_own OR (producer IS NOT NULL AND NOT is_own))
ORDER BY fresh_bytes DESC, bytes DESC, producer, consumer, site, through
LIMIT :limit;
