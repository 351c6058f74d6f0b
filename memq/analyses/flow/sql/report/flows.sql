-- Data that passes between functions, outside the stack
SELECT fresh_bytes, bytes, producer, consumer, site_id AS site, ifnull(through, object_kind) AS through
FROM _carried_flows
WHERE object_kind <> 'stack' AND producer IS NOT NULL AND NOT is_own
ORDER BY fresh_bytes DESC, bytes DESC, producer, consumer, site, through
LIMIT 10;
