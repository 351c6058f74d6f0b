ANALYSES += loops
ANALYSIS_OPTION_SOURCES += memq/analyses/loops/options.c
LOOPS_CORE_SOURCES = \
	memq/analyses/loops/tool/accessors.c \
	memq/analyses/loops/tool/accessors.h \
	memq/analyses/loops/tool/accounting.h \
	memq/analyses/loops/tool/caches.h \
	memq/analyses/loops/tool/handlers.c \
	memq/analyses/loops/tool/series.c \
	memq/analyses/loops/tool/series.h \
	memq/analyses/loops/tool/data_refs.c \
	memq/analyses/loops/tool/data_refs.h \
	memq/analyses/loops/tool/dependences.c \
	memq/analyses/loops/tool/dependences.h \
	memq/analyses/loops/tool/node_flows.c \
	memq/analyses/loops/tool/node_flows.h \
	memq/analyses/loops/tool/rereads.c \
	memq/analyses/loops/tool/rereads.h \
	memq/analyses/loops/tool/scopes.c \
	memq/analyses/loops/tool/scopes.h \
	memq/analyses/loops/tool/shadow.c \
	memq/analyses/loops/tool/shadow.h \
	memq/analyses/loops/state.h
ANALYSIS_TOOL_SOURCES += $(LOOPS_CORE_SOURCES) memq/analyses/loops/tool/hooks.c
ANALYSIS_TABLE_SOURCES += \
	memq/analyses/loops/code/carried_values.c \
	memq/analyses/loops/code/carried_values.h \
	memq/analyses/loops/code/cfg.h \
	memq/analyses/loops/code/cfg_decode.c \
	memq/analyses/loops/code/cfg_edges.c \
	memq/analyses/loops/code/cfg_loops.c \
	memq/analyses/loops/code/fingerprints.c \
	memq/analyses/loops/code/fingerprints.h \
	memq/analyses/loops/code/forest.c \
	memq/analyses/loops/code/induction.c \
	memq/analyses/loops/code/induction.h \
	memq/analyses/loops/code/reductions.c \
	memq/analyses/loops/code/reductions.h \
	memq/analyses/loops/code/ssa.c \
	memq/analyses/loops/code/ssa.h \
	memq/analyses/loops/code/ssa_blocks.c \
	memq/analyses/loops/forest.h \
	memq/analyses/loops/server/tables.c \
	memq/analyses/loops/server/verdicts.c \
	memq/analyses/loops/server/verdicts.h
ANALYSIS_VIEWS += memq/analyses/loops/sql/views.sql
ANALYSIS_SCRIPT_FILES += \
	memq/analyses/loops/sql/scripts/loop_blockers.sql \
	memq/analyses/loops/sql/scripts/loop_tree.sql \
	memq/analyses/loops/sql/scripts/parallel_loops.sql \
	memq/analyses/loops/sql/scripts/strides.sql
ANALYSIS_REPORT += memq/analyses/loops/sql/report/loops.sql

check_PROGRAMS += loops_test
TESTS += loops_test
loops_test_SOURCES = tests/unit/loops_test.c $(LOOPS_CORE_SOURCES)
loops_test_LDADD = $(RECORDING_TEST_LIBS)
