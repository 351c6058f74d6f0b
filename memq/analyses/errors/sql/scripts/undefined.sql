-- Blocks with the most undefined and partly defined bytes; needs --collect=errors.
-- param partly=0: With 1, only blocks that have partly defined bytes, by those.
-- param limit=20: How many rows to show.
-- shares: of_size
-- empty: No such block has a row, or the profile is from a memq that did not follow undefined bits.
SELECT id AS object, place(function, file, line) AS place, iif(freed_at IS NULL, 'live', 'freed') AS state, size,
       undefined_bytes, partly_defined_bytes,
       round(1.0 * (undefined_bytes + partly_defined_bytes) / size, 6) AS of_size
-- The join supplies the columns that older profiles lack.
FROM objects NATURAL LEFT JOIN (SELECT NULL AS undefined_bytes, NULL AS partly_defined_bytes)
WHERE iif(:partly, 0, undefined_bytes) + partly_defined_bytes > 0
  -- Without the analysis this names the option, where the columns would only be NULL.
  AND (SELECT count(*) FROM errors) >= 0
ORDER BY iif(:partly, 0, undefined_bytes) + partly_defined_bytes DESC, id
LIMIT :limit;
