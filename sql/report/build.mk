# In the order of the report.
SQL_REPORT = \
	sql/report/prelude.sql \
	sql/report/prelude_mappings.sql \
	sql/report/summary.sql \
	sql/report/notices.sql \
	sql/report/baseline_notices.sql \
	$(ANALYSIS_REPORT_FIRST) \
	sql/report/traced_writes.sql \
	sql/report/changes.sql \
	sql/report/changed_sites.sql \
	sql/report/findings.sql \
	sql/report/processes.sql \
	sql/report/peak.sql \
	sql/report/mappings.sql \
	sql/report/resident.sql \
	sql/report/resident_sites.sql \
	sql/report/leaks.sql \
	sql/report/live.sql \
	sql/report/allocators.sql \
	sql/report/waste.sql \
	sql/report/hot_functions.sql \
	sql/report/hot_paths.sql \
	sql/report/hot_lines.sql \
	$(ANALYSIS_REPORT) \
	sql/report/_closing.sql \
	sql/report/_closing_mappings.sql
