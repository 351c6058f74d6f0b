-- The heap at its peak
DELETE FROM _report_sites;
INSERT INTO _report_sites
SELECT kind, function, file, line, id, bytes_at_peak, NULL FROM sites WHERE kind = 'heap' AND bytes_at_peak > 0;

SELECT bytes, 1.0 * bytes / (SELECT peak_bytes FROM process) AS share, site_id AS site, function, file, line, detail
FROM (SELECT *, max(bytes) OVER () AS most FROM _report_places)
WHERE 1000 * bytes >= most
ORDER BY bytes DESC, site;
