# In the order in which they run; those from open.sql to inheritance.sql, for each profile. The last runs alone.
SQL_MERGE = sql/merge/rules.sql sql/merge/plan.sql sql/merge/plan_forks.sql sql/merge/open.sql sql/merge/create.sql \
	sql/merge/code.sql sql/merge/sites.sql sql/merge/copies.sql sql/merge/figures.sql sql/merge/inheritance.sql \
	sql/merge/forks.sql sql/merge/blocks.sql sql/merge/close.sql sql/merge/views.sql sql/merge/catalog.sql \
	sql/merge/period.sql
EXTRA_DIST += $(SQL_MERGE)

sql/merge.c: $(SQL_MERGE)
	$(AM_V_GEN)$(call embed_sql,$(sql_inputs))
