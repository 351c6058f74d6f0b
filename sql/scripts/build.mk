SQL_CANNED = \
	sql/scripts/error.sql \
	sql/scripts/growth.sql \
	sql/scripts/holders.sql \
	sql/scripts/hot_calls.sql \
	sql/scripts/hot_functions.sql \
	sql/scripts/hot_lines.sql \
	sql/scripts/largest_objects.sql \
	sql/scripts/leaks.sql \
	sql/scripts/live.sql \
	sql/scripts/mispredicts.sql \
	sql/scripts/misses_by_site.sql \
	sql/scripts/misses_by_line.sql \
	sql/scripts/object_at.sql \
	sql/scripts/offload.sql \
	sql/scripts/peak.sql \
	sql/scripts/reallocs.sql \
	sql/scripts/retainers.sql \
	sql/scripts/sizes.sql \
	sql/scripts/stack.sql \
	sql/scripts/temporary.sql \
	sql/scripts/threads.sql \
	sql/scripts/timeline.sql \
	sql/scripts/top_allocators.sql \
	sql/scripts/unread.sql \
	sql/scripts/unwritten.sql \
	sql/scripts/unwritten_tails.sql \
	sql/scripts/who_touches.sql
