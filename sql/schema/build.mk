SQL_SCHEMA = sql/schema/code.sql sql/schema/heap.sql sql/schema/rollups.sql sql/schema/variables.sql \
	sql/schema/flow.sql sql/schema/peak_falls.sql sql/schema/findings.sql
SQL_SCHEMA += sql/schema/cache.sql
SQL_SCHEMA += sql/schema/errors.sql
SQL_SCHEMA += sql/schema/loops.sql
SQL_SCHEMA += sql/schema/one_run.sql
