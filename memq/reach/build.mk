noinst_LIBRARIES += libreach.a
libreach_a_SOURCES = \
	memq/common/array.h \
	memq/reach/blocks.c \
	memq/reach/blocks.h \
	memq/reach/classify.c \
	memq/reach/disguised.c \
	memq/reach/graph.h \
	memq/reach/heuristics.c \
	memq/reach/heuristics.h \
	memq/reach/pointers.c \
	memq/reach/reach.c \
	memq/reach/reach.h \
	memq/reach/retained.c \
	memq/reach/walk.c \
	memq/reach/walk.h

check_PROGRAMS += reach_test
TESTS += reach_test
reach_test_SOURCES = tests/unit/reach_test.c tests/unit/run_tests.h
reach_test_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
reach_test_LDFLAGS = -Wl,--wrap=calloc,--wrap=reallocarray
reach_test_LDADD = libreach.a $(CHECK_LIBS)
