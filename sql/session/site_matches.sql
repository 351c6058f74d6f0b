-- Says which sites are to be compared when the profile and its baseline differ in depth: those that have one `key`.
-- A site of one may stand for several of the other, so sites are grouped by the calls that both have.
-- memq/client/baseline.c defines _site_routes.
CREATE TEMP VIEW _site_matches AS
WITH numbered AS MATERIALIZED (
    -- Lines move between builds, so they count only by their order.
    SELECT is_baseline, site_id, fingerprint, is_deeper,
           dense_rank() OVER (ORDER BY own_functions) AS own,
           dense_rank() OVER (ORDER BY own_functions, functions) AS named,
           dense_rank() OVER (PARTITION BY own_functions, functions, is_baseline ORDER BY lines) AS turn,
           dense_rank() OVER (ORDER BY most_functions) AS most_named,
           dense_rank() OVER (PARTITION BY most_functions, own_functions, functions, is_baseline ORDER BY most_lines)
               AS most_turn
    FROM _site_routes),
shared AS MATERIALIZED (
    SELECT *,
           min(is_baseline) OVER by_name < max(is_baseline) OVER by_name AS has_name,
           min(is_baseline) OVER by_turn < max(is_baseline) OVER by_turn AS has_turn,
           min(is_baseline) OVER by_most < max(is_baseline) OVER by_most AS has_most
    FROM numbered
    WINDOW by_name AS (PARTITION BY named), by_turn AS (PARTITION BY named, turn),
           by_most AS (PARTITION BY named, most_named, most_turn)),
-- Sites with the same functions are told apart further only if that divides both profiles alike. The runtime's frames
-- depend on its version and debug info, so the sites that find no partner go by the program's own frames.
grouped AS MATERIALIZED (
    SELECT is_baseline, site_id, fingerprint, is_deeper,
           CASE WHEN min(has_most) OVER by_name THEN printf('%d.%d.%d.%d', own, named, most_named, most_turn)
                WHEN min(has_turn) OVER by_name THEN printf('%d.%d.%d', own, named, turn)
                WHEN has_name THEN printf('%d.%d', own, named)
                ELSE printf('%d', own) END AS key
    FROM shared
    WINDOW by_name AS (PARTITION BY named)),
paired AS (
    SELECT *, min(is_baseline) OVER alike < max(is_baseline) OVER alike AS has_fingerprint
    FROM grouped
    WINDOW alike AS (PARTITION BY key, fingerprint))
-- Fingerprints are more exact, so they stay wherever depth is not what keeps them from matching.
SELECT is_baseline, site_id,
       iif(max(is_deeper) OVER whole AND NOT min(has_fingerprint) OVER whole
           AND min(is_baseline) OVER whole < max(is_baseline) OVER whole, key, fingerprint) AS key
FROM paired
WINDOW whole AS (PARTITION BY key);

CREATE TEMP VIEW site_matches AS SELECT * FROM _site_matches;
