# In the order in which they run; those from open.sql to figures.sql, for each profile.
SQL_MERGE = sql/merge/rules.sql sql/merge/plan.sql sql/merge/open.sql sql/merge/create.sql sql/merge/code.sql \
	sql/merge/sites.sql sql/merge/figures.sql sql/merge/close.sql sql/merge/views.sql sql/merge/catalog.sql
EXTRA_DIST += $(SQL_MERGE)

sql/merge.c: $(SQL_MERGE) sql/embed sql/merge/build.mk
	$(AM_V_GEN)$(embed_sql)
