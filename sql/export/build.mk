SQL_EXPORT = \
	sql/export/callgrind.sql \
	sql/export/callgrind_cache.sql \
	sql/export/contexts.sql \
	sql/export/csv_tables.sql \
	sql/export/dhat.sql \
	sql/export/dhat_lifetimes.sql \
	sql/export/dot_calls.sql \
	sql/export/dot_flow.sql \
	sql/export/dot_loops.sql \
	sql/export/folded_functions.sql \
	sql/export/folded_leaks.sql \
	sql/export/frames.sql \
	sql/export/gaps.sql \
	sql/export/massif.sql \
	sql/export/perfetto.sql \
	sql/export/pprof.sql \
	sql/export/pprof_modules.sql
