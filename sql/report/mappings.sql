-- Mappings, apart from the heap
SELECT * FROM _report_mappings ORDER BY most_bytes DESC, site LIMIT 5;
