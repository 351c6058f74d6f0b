-- The views that a merged profile has in another form: see sql/merge/views.sql.

-- One row per run: this one, or each that `memq merge` put into this profile. Its heap figures cover
-- kind = 'heap', in bytes requested.
-- extends: process
CREATE VIEW processes AS
SELECT 1 AS id,  -- INTEGER: From 1, in the order in which they were merged.
       *,
       NULL AS profile  -- TEXT: The file or live target that `memq merge` read it from; else NULL.
FROM process;

CREATE VIEW _bounded_sites AS SELECT *, peak_bytes AS most_live_bytes FROM _sites;
CREATE VIEW _object_sites AS SELECT id AS object_id, site_id FROM _objects;

-- The moments at which the heap's size and its largest sites are known.
CREATE VIEW _moments AS SELECT at, live_bytes FROM timeline UNION ALL SELECT at, live_bytes FROM timeline_peaks;
CREATE VIEW _moment_sites AS SELECT * FROM site_timeline UNION ALL SELECT * FROM site_timeline_peaks;
