-- The line about mappings with which `memq run` ends, if they matter.
SELECT printf('peak mapped %s, apart from the heap; %s of it in %s',
              human_size(peak_mapped_bytes), human_size(min(most_bytes, peak_mapped_bytes)),
              place(function, file, line))
FROM _report_mappings, process
ORDER BY most_bytes DESC, site
LIMIT 1;
