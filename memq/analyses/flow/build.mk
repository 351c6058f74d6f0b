ANALYSES += flow
ANALYSIS_OPTION_SOURCES += memq/analyses/flow/options.c
FLOW_CORE_SOURCES = \
	memq/analyses/flow/tool/accesses.c \
	memq/analyses/flow/tool/accesses.h \
	memq/analyses/flow/tool/byte_states.c \
	memq/analyses/flow/tool/byte_states.h \
	memq/analyses/flow/tool/line_counters.c \
	memq/analyses/flow/tool/line_counters.h \
	memq/analyses/flow/tool/shadow.c \
	memq/analyses/flow/tool/shadow.h \
	memq/analyses/flow/tool/sharers.c \
	memq/analyses/flow/tool/sharers.h \
	memq/analyses/flow/tool/sharing.c \
	memq/analyses/flow/tool/sharing.h \
	memq/analyses/flow/tool/storage.c \
	memq/analyses/flow/tool/storage.h \
	memq/analyses/flow/state.h
FLOW_CONTENTION_SOURCES = memq/analyses/flow/server/contention.c memq/analyses/flow/server/contention.h

ANALYSIS_TOOL_SOURCES += $(FLOW_CORE_SOURCES) memq/analyses/flow/tool/hooks.c
ANALYSIS_TABLE_SOURCES += $(FLOW_CONTENTION_SOURCES) \
	memq/analyses/flow/server/globals.c \
	memq/analyses/flow/server/globals.h \
	memq/analyses/flow/server/tables.c \
	memq/analyses/flow/server/users.c \
	memq/analyses/flow/server/users.h
ANALYSIS_VIEWS += memq/analyses/flow/sql/views.sql
ANALYSIS_SCRIPT_FILES += \
	memq/analyses/flow/sql/scripts/flow_totals.sql \
	memq/analyses/flow/sql/scripts/flows.sql \
	memq/analyses/flow/sql/scripts/sharing.sql
ANALYSIS_REPORT += memq/analyses/flow/sql/report/flows.sql

check_PROGRAMS += flow_test
TESTS += flow_test
flow_test_SOURCES = tests/unit/flow_test.c $(FLOW_CORE_SOURCES) $(FLOW_CONTENTION_SOURCES)
flow_test_CFLAGS = $(AM_CFLAGS) $(RECORDING_CFLAGS)
flow_test_LDADD = $(RECORDING_TEST_LIBS)
