include sql/schema/build.mk
include sql/session/build.mk
include sql/scripts/build.mk
include sql/report/build.mk
include sql/rules/build.mk
include sql/export/build.mk
include sql/merge/build.mk
include sql/packing/build.mk
include sql/top/build.mk

# One object per folder, so that a program links only the folders that it names.
SQL_EMBEDDED = sql/schema.c sql/session.c sql/scripts.c sql/report.c sql/rules.c sql/merge.c sql/export.c sql/top.c \
	sql/packing.c
CLEANFILES += $(SQL_EMBEDDED)
EXTRA_DIST += sql/embed $(SQL_SCHEMA) $(SQL_SESSION) $(SQL_SCRIPT_FILES) $(SQL_REPORT) $(SQL_RULES) $(SQL_EXPORT) \
	$(SQL_TOP)

embed_sql = $(MKDIR_P) $(@D) && $(srcdir)/sql/embed sql_$(basename $(@F))_files $1 > $@.new && \
	mv $@.new $@

sql_inputs = $(filter %.sql,$^)
sql_inputs_by_name = $(foreach name,$(sort $(notdir $(sql_inputs))),$(filter %/$(name),$^))

$(SQL_EMBEDDED): sql/embed Makefile
sql/schema.c: $(SQL_SCHEMA)
	$(AM_V_GEN)$(call embed_sql,$(sql_inputs))
sql/session.c: $(SQL_SESSION)
	$(AM_V_GEN)$(call embed_sql,$(sql_inputs))
sql/scripts.c: $(SQL_SCRIPT_FILES)
	$(AM_V_GEN)$(call embed_sql,$(sql_inputs_by_name))
sql/report.c: $(SQL_REPORT)
	$(AM_V_GEN)$(call embed_sql,$(sql_inputs))
sql/export.c: $(SQL_EXPORT)
	$(AM_V_GEN)$(call embed_sql,$(sql_inputs))
sql/rules.c: $(SQL_RULES)
	$(AM_V_GEN)$(call embed_sql,$(sql_inputs))
sql/top.c: $(SQL_TOP)
	$(AM_V_GEN)$(call embed_sql,$(sql_inputs))
