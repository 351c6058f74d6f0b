ANALYSES += errors
ANALYSIS_OPTION_SOURCES += memq/analyses/errors/options.c
ANALYSIS_TOOL_SOURCES += \
	memq/analyses/errors/blocks.c \
	memq/analyses/errors/blocks.h \
	memq/analyses/errors/bounds.c \
	memq/analyses/errors/bounds.h \
	memq/analyses/errors/checks.c \
	memq/analyses/errors/checks.h \
	memq/analyses/errors/frees.c \
	memq/analyses/errors/frees.h \
	memq/analyses/errors/log.c \
	memq/analyses/errors/log.h \
	memq/analyses/errors/hooks.c \
	memq/analyses/errors/report.c \
	memq/analyses/errors/report.h \
	memq/analyses/errors/state.h \
	memq/analyses/errors/strings.c \
	memq/analyses/errors/strings.h \
	memq/analyses/errors/suppressions.c \
	memq/analyses/errors/suppressions.h
ANALYSIS_TABLE_SOURCES += memq/analyses/errors/tables.c
ANALYSIS_VIEWS += memq/analyses/errors/sql/views.sql
ANALYSIS_SCRIPT_FILES += memq/analyses/errors/sql/scripts/error.sql
ANALYSIS_REPORT_FIRST += \
	memq/analyses/errors/sql/report/errors.sql \
	memq/analyses/errors/sql/report/_closing_errors.sql
