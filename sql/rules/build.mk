SQL_READY_RULES = \
	sql/rules/no_allocs_in_phase.sql \
	sql/rules/no_errors.sql \
	sql/rules/no_growth.sql \
	sql/rules/no_leaks.sql \
	sql/rules/no_site_growth.sql \
	sql/rules/peak_budget.sql
SQL_RULES = $(SQL_READY_RULES) sql/rules/_gaps.sql sql/rules/_empty_schema.sql sql/rules/_locate.sql

rulesdir = $(pkgdatadir)/rules
rules_DATA = $(SQL_READY_RULES)
