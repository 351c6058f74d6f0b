ANALYSES += loops
LOOPS_CORE_SOURCES = \
	memq/analyses/loops/actors.c \
	memq/analyses/loops/actors.h \
	memq/analyses/loops/dependences.c \
	memq/analyses/loops/dependences.h \
	memq/analyses/loops/levels.c \
	memq/analyses/loops/levels.h \
	memq/analyses/loops/node_flows.c \
	memq/analyses/loops/node_flows.h \
	memq/analyses/loops/rereads.c \
	memq/analyses/loops/rereads.h \
	memq/analyses/loops/taps.c \
	memq/analyses/loops/taps.h \
	memq/analyses/loops/state.h \
	memq/analyses/loops/traces.c \
	memq/analyses/loops/traces.h
ANALYSIS_TOOL_SOURCES += $(LOOPS_CORE_SOURCES) memq/analyses/loops/recorder.c
ANALYSIS_TABLE_SOURCES += \
	memq/analyses/loops/accumulators.c \
	memq/analyses/loops/accumulators.h \
	memq/analyses/loops/blocks.c \
	memq/analyses/loops/carriers.c \
	memq/analyses/loops/carriers.h \
	memq/analyses/loops/counters.c \
	memq/analyses/loops/counters.h \
	memq/analyses/loops/fingerprints.c \
	memq/analyses/loops/fingerprints.h \
	memq/analyses/loops/values.c \
	memq/analyses/loops/values.h \
	memq/analyses/loops/verdicts.c \
	memq/analyses/loops/verdicts.h \
	memq/analyses/loops/decode.c \
	memq/analyses/loops/edges.c \
	memq/analyses/loops/forest.c \
	memq/analyses/loops/graph.h \
	memq/analyses/loops/outline.c \
	memq/analyses/loops/outline.h \
	memq/analyses/loops/tables.c

check_PROGRAMS += loops_test
TESTS += loops_test
loops_test_SOURCES = tests/unit/loops_test.c $(LOOPS_CORE_SOURCES)
loops_test_LDADD = $(RECORDING_TEST_LIBS)
