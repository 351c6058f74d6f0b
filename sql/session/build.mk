SQL_SESSION = sql/session/alloc_fn.sql sql/session/site_matches.sql sql/session/site_routes.sql \
	sql/session/slim_leaks.sql sql/session/slim_objects.sql sql/session/stack_limits.sql
