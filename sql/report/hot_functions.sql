-- Hot functions
SELECT instructions, 1.0 * instructions / (SELECT instructions FROM process) AS share, calls,
       place(name, coalesce(file, module), line) AS function
FROM functions
ORDER BY instructions DESC, id
LIMIT 10;
