SQL_SCRIPT_FILES = \
	sql/scripts/code/call_tree.sql \
	sql/scripts/code/hot_calls.sql \
	sql/scripts/code/hot_functions.sql \
	sql/scripts/code/hot_lines.sql \
	sql/scripts/code/offload.sql \
	sql/scripts/code/who_touches.sql \
	sql/scripts/heap/growth.sql \
	sql/scripts/heap/largest_objects.sql \
	sql/scripts/heap/live.sql \
	sql/scripts/heap/object_at.sql \
	sql/scripts/heap/peak.sql \
	sql/scripts/heap/reallocs.sql \
	sql/scripts/heap/sizes.sql \
	sql/scripts/heap/temporary.sql \
	sql/scripts/heap/top_allocators.sql \
	sql/scripts/heap/unread.sql \
	sql/scripts/heap/unwritten.sql \
	sql/scripts/heap/unwritten_tails.sql \
	sql/scripts/leaks/holders.sql \
	sql/scripts/leaks/leaks.sql \
	sql/scripts/leaks/retainers.sql \
	sql/scripts/leaks/roots.sql \
	sql/scripts/run/processes.sql \
	sql/scripts/run/stack.sql \
	sql/scripts/run/threads.sql \
	sql/scripts/run/timeline.sql \
	$(ANALYSIS_SCRIPT_FILES)
