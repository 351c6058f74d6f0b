ANALYSES += cache
ANALYSIS_OPTION_SOURCES += memq/analyses/cache/options.c memq/analyses/cache/geometry.c memq/analyses/cache/geometry.h
ANALYSIS_TOOL_SOURCES += \
	memq/analyses/cache/lru.h \
	memq/analyses/cache/machine.c \
	memq/analyses/cache/machine.h \
	memq/analyses/cache/predictor.h \
	memq/analyses/cache/hooks.c \
	memq/analyses/cache/simulator.c \
	memq/analyses/cache/simulator.h \
	memq/analyses/cache/state.h
ANALYSIS_TABLE_SOURCES += memq/analyses/cache/tables.c
ANALYSIS_VIEWS += memq/analyses/cache/sql/views.sql
ANALYSIS_SCRIPT_FILES += \
	memq/analyses/cache/sql/scripts/mispredicts.sql \
	memq/analyses/cache/sql/scripts/misses_by_line.sql \
	memq/analyses/cache/sql/scripts/misses_by_site.sql
ANALYSIS_REPORT += \
	memq/analyses/cache/sql/report/misses_by_line.sql \
	memq/analyses/cache/sql/report/misses_by_site.sql

check_PROGRAMS += cache_test
TESTS += cache_test
cache_test_SOURCES = tests/unit/cache_test.c memq/analyses/cache/geometry.c
cache_test_LDADD = $(RECORDING_TEST_LIBS)
