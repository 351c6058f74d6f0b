SQL_SESSION = sql/session/alloc_fn.sql sql/session/slim.sql
