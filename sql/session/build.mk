SQL_SESSION = sql/session/alloc_fn.sql
