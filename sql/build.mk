include sql/schema/build.mk
include sql/session/build.mk
include sql/scripts/build.mk
include sql/report/build.mk
include sql/rules/build.mk
include sql/export/build.mk
include sql/merge/build.mk

# One object per folder, so that a program links only the folders that it names.
SQL_EMBEDDED = sql/schema.c sql/session.c sql/scripts.c sql/report.c sql/rules.c sql/merge.c sql/export.c
CLEANFILES += $(SQL_EMBEDDED)
EXTRA_DIST += sql/embed $(SQL_SCHEMA) $(SQL_SESSION) $(SQL_CANNED) $(SQL_REPORT) $(SQL_RULES) $(SQL_EXPORT)

embed_sql = $(MKDIR_P) $(@D) && $(srcdir)/sql/embed sql_$(basename $(@F))_files $(filter %.sql,$^) > $@.new && \
	mv $@.new $@

sql/schema.c: $(SQL_SCHEMA) sql/embed sql/schema/build.mk
	$(AM_V_GEN)$(embed_sql)
sql/session.c: $(SQL_SESSION) sql/embed sql/session/build.mk
	$(AM_V_GEN)$(embed_sql)
sql/scripts.c: $(SQL_CANNED) sql/embed sql/scripts/build.mk
	$(AM_V_GEN)$(embed_sql)
sql/report.c: $(SQL_REPORT) sql/embed sql/report/build.mk
	$(AM_V_GEN)$(embed_sql)
sql/export.c: $(SQL_EXPORT) sql/embed sql/export/build.mk
	$(AM_V_GEN)$(embed_sql)
sql/rules.c: $(SQL_RULES) sql/embed sql/rules/build.mk
	$(AM_V_GEN)$(embed_sql)
