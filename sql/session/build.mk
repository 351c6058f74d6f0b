SQL_SESSION = sql/session/alloc_fn.sql sql/session/slim_leaks.sql sql/session/slim_objects.sql
