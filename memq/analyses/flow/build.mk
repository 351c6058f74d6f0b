ANALYSES += flow
FLOW_CORE_SOURCES = \
	memq/analyses/flow/recorder/accesses.c \
	memq/analyses/flow/recorder/accesses.h \
	memq/analyses/flow/recorder/byte_states.c \
	memq/analyses/flow/recorder/byte_states.h \
	memq/analyses/flow/recorder/line_counters.c \
	memq/analyses/flow/recorder/line_counters.h \
	memq/analyses/flow/recorder/shadow.c \
	memq/analyses/flow/recorder/shadow.h \
	memq/analyses/flow/recorder/sharing.c \
	memq/analyses/flow/recorder/sharing.h \
	memq/analyses/flow/recorder/storage.c \
	memq/analyses/flow/recorder/storage.h \
	memq/analyses/flow/state.h
FLOW_CONTENTION_SOURCES = memq/analyses/flow/server/contention.c memq/analyses/flow/server/contention.h

ANALYSIS_TOOL_SOURCES += $(FLOW_CORE_SOURCES) memq/analyses/flow/recorder/recorder.c
ANALYSIS_TABLE_SOURCES += $(FLOW_CONTENTION_SOURCES) \
	memq/analyses/flow/server/globals.c \
	memq/analyses/flow/server/globals.h \
	memq/analyses/flow/server/tables.c \
	memq/analyses/flow/server/users.c \
	memq/analyses/flow/server/users.h

check_PROGRAMS += flow_test
TESTS += flow_test
flow_test_SOURCES = tests/unit/flow_test.c $(FLOW_CORE_SOURCES) $(FLOW_CONTENTION_SOURCES)
flow_test_CFLAGS = $(AM_CFLAGS) $(RECORDING_CFLAGS)
flow_test_LDADD = $(RECORDING_TEST_LIBS)
