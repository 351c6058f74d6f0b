noinst_LIBRARIES += libreach.a
libreach_a_SOURCES = \
	memq/common/array.h \
	memq/reach/classify.c \
	memq/reach/graph.h \
	memq/reach/heuristics.c \
	memq/reach/heuristics.h \
	memq/reach/pointers.c \
	memq/reach/reach.c \
	memq/reach/reach.h \
	memq/reach/retained.c \
	memq/reach/window.c \
	memq/reach/window.h
