-- The project's own rules, beside the ready ones.

-- rule: no_busy_site
-- param most_allocs=100: How often one site may allocate.
SELECT place(function, file, line) AS place, allocs FROM sites WHERE kind = 'heap' AND allocs > :most_allocs;
