ANALYSES += variables
ANALYSIS_OPTION_SOURCES += memq/analyses/variables/options.c
ANALYSIS_TOOL_SOURCES += \
	memq/analyses/variables/frames.c \
	memq/analyses/variables/frames.h \
	memq/analyses/variables/groups.c \
	memq/analyses/variables/groups.h \
	memq/analyses/variables/homes.c \
	memq/analyses/variables/homes.h \
	memq/analyses/variables/probes.c \
	memq/analyses/variables/probes.h \
	memq/analyses/variables/touches.c \
	memq/analyses/variables/touches.h \
	memq/analyses/variables/hooks.c \
	memq/analyses/variables/state.h
ANALYSIS_TABLE_SOURCES += \
	memq/analyses/variables/answers.c \
	memq/analyses/variables/answers.h \
	memq/analyses/variables/copies.c \
	memq/analyses/variables/copies.h \
	memq/analyses/variables/members.c \
	memq/analyses/variables/members.h \
	memq/analyses/variables/tables.c \
	memq/analyses/variables/usage.c \
	memq/analyses/variables/usage.h
ANALYSIS_VIEWS += memq/analyses/variables/sql/views.sql
ANALYSIS_SCRIPT_FILES += \
	memq/analyses/variables/sql/scripts/hot_variables.sql \
	memq/analyses/variables/sql/scripts/layout.sql \
	memq/analyses/variables/sql/scripts/statics.sql \
	memq/analyses/variables/sql/scripts/who_uses.sql
ANALYSIS_REPORT += \
	memq/analyses/variables/sql/report/hot_variables.sql \
	memq/analyses/variables/sql/report/hot_fields.sql
