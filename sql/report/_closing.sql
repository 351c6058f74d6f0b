-- The lines with which `memq run` ends; no section of the report. The user waits for them on every run.
-- param most_sites=5000: Findings weigh every site, so a larger profile leaves them to the report.
-- param most_objects=100000: The same for leaks, which weigh every live object.
SELECT printf('%,d instructions; %,d allocations of %s; peak heap %s; %s live at the end',
              instructions, allocs, human_size(allocated_bytes), human_size(peak_bytes), human_size(live_bytes))
FROM process
UNION ALL
-- Nearly every profile caps `shadow`, which changes none of these figures.
SELECT printf('notice: %s', message) FROM notices WHERE kind <> 'shadow_capped'
UNION ALL
SELECT * FROM (
    SELECT printf('%s in %s: %s', kind, place(function, file, line), message)
    FROM findings
    LIMIT iif((SELECT count(*) FROM sites) <= :most_sites
              AND (SELECT live_objects FROM process) <= :most_objects, 3, 0)
);
