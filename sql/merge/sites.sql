-- Gives each site of the open profile its id among the totals.
--
-- Only sites with one fingerprint are added up. But several may share it, so within a build their lines must
-- agree too. Between builds, where lines move, those that are left pair up in order.

CREATE TEMP TABLE IF NOT EXISTS new_ids_sites(old INTEGER PRIMARY KEY, new INTEGER);
-- Like a fingerprint, a route leaves out the frames of the runtime libraries.
CREATE TEMP TABLE IF NOT EXISTS routes(stack_id INTEGER PRIMARY KEY, places TEXT, builds TEXT);
-- Each form in which a site was seen. `twin` numbers those of one profile that agree in all else.
CREATE TEMP TABLE IF NOT EXISTS forms(fingerprint TEXT, places TEXT, twin INTEGER, builds TEXT, site_id INTEGER,
                                      PRIMARY KEY (fingerprint, places, twin, builds)) WITHOUT ROWID;
CREATE TEMP TABLE IF NOT EXISTS arrivals(old INTEGER PRIMARY KEY, fingerprint TEXT, places TEXT, twin INTEGER,
                                         builds TEXT);
DELETE FROM new_ids_sites;
DELETE FROM arrivals;

INSERT INTO routes
SELECT s.id, ifnull(group_concat(f.place_id), ''), ifnull(group_concat(DISTINCT f.build_id), '')
FROM main._stacks s
CROSS JOIN json_each(s.frame_ids) item
LEFT JOIN main._frames f ON f.id = item.value AND NOT f.in_runtime
WHERE s.id > (SELECT ifnull(max(stack_id), 0) FROM routes)
GROUP BY s.id;

INSERT INTO arrivals
SELECT i.id, i.fingerprint, ifnull(r.places, ''),
       row_number() OVER (PARTITION BY i.fingerprint, r.places ORDER BY i.id), ifnull(r.builds, '')
FROM input._sites i
LEFT JOIN new_ids_stacks n ON n.old = i.stack_id
LEFT JOIN routes r ON r.stack_id = n.new;

INSERT INTO new_ids_sites SELECT old, site_id FROM arrivals CROSS JOIN forms USING (fingerprint, places, twin, builds);
DELETE FROM arrivals WHERE old IN (SELECT old FROM new_ids_sites);

WITH unclaimed AS (
    SELECT fingerprint, site_id
    FROM forms
    WHERE fingerprint IN (SELECT fingerprint FROM arrivals) AND site_id NOT IN (SELECT new FROM new_ids_sites)
    GROUP BY fingerprint, site_id
    HAVING NOT max(fingerprint || builds IN (SELECT fingerprint || builds FROM arrivals))),
candidates AS MATERIALIZED (
    SELECT *, row_number() OVER (PARTITION BY fingerprint ORDER BY site_id) AS turn FROM unclaimed),
waiting AS MATERIALIZED (
    SELECT old, fingerprint, row_number() OVER (PARTITION BY fingerprint ORDER BY old) AS turn FROM arrivals
    WHERE fingerprint IN (SELECT fingerprint FROM candidates))
-- Grouping, unlike a join, takes no chance on the planner's making an index.
INSERT INTO new_ids_sites
SELECT max(old), max(site_id)
FROM (SELECT fingerprint, turn, old, NULL AS site_id FROM waiting
      UNION ALL
      SELECT fingerprint, turn, NULL, site_id FROM candidates)
GROUP BY fingerprint, turn
HAVING count(*) = 2;

INSERT INTO new_ids_sites
SELECT old, (SELECT ifnull(max(id), 0) FROM main._sites) + row_number() OVER (ORDER BY old)
FROM arrivals
WHERE old NOT IN (SELECT old FROM new_ids_sites);

INSERT INTO forms SELECT fingerprint, places, twin, builds, new FROM arrivals CROSS JOIN new_ids_sites USING (old);
