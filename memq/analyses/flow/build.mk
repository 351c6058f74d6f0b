ANALYSES += flow
FLOW_TRACER_SOURCES = \
	memq/analyses/flow/carriers.c \
	memq/analyses/flow/carriers.h \
	memq/analyses/flow/pasts.c \
	memq/analyses/flow/pasts.h \
	memq/analyses/flow/shadow.c \
	memq/analyses/flow/shadow.h \
	memq/analyses/flow/sharing.c \
	memq/analyses/flow/sharing.h \
	memq/analyses/flow/state.h \
	memq/analyses/flow/tracer.c \
	memq/analyses/flow/tracer.h \
	memq/analyses/flow/visits.c \
	memq/analyses/flow/visits.h
FLOW_VERDICT_SOURCES = memq/analyses/flow/verdicts.c memq/analyses/flow/verdicts.h

ANALYSIS_TOOL_SOURCES += $(FLOW_TRACER_SOURCES) memq/analyses/flow/recorder.c
ANALYSIS_TABLE_SOURCES += $(FLOW_VERDICT_SOURCES) \
	memq/analyses/flow/globals.c \
	memq/analyses/flow/globals.h \
	memq/analyses/flow/tables.c \
	memq/analyses/flow/users.c \
	memq/analyses/flow/users.h

check_PROGRAMS += flow_test
TESTS += flow_test
flow_test_SOURCES = tests/unit/flow_test.c $(FLOW_TRACER_SOURCES) $(FLOW_VERDICT_SOURCES)
flow_test_CFLAGS = $(AM_CFLAGS) $(RECORDING_CFLAGS)
flow_test_LDADD = $(RECORDING_TEST_LIBS)
