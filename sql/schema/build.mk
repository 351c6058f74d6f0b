SQL_SCHEMA = \
	sql/schema/code.sql \
	sql/schema/contents.sql \
	sql/schema/findings.sql \
	sql/schema/heap.sql \
	sql/schema/one_run.sql \
	sql/schema/peak_falls.sql \
	sql/schema/rollups.sql \
	sql/schema/traces.sql \
	$(ANALYSIS_VIEWS)
