libcli_a_SOURCES += \
	memq/cli/commands/export.c \
	memq/cli/export/call_graph.c \
	memq/cli/export/call_graph.h \
	memq/cli/export/callgrind.c \
	memq/cli/export/counters.c \
	memq/cli/export/counters.h \
	memq/cli/export/csv.c \
	memq/cli/export/dhat.c \
	memq/cli/export/dot.c \
	memq/cli/export/export.c \
	memq/cli/export/export.h \
	memq/cli/export/folded.c \
	memq/cli/export/massif.c \
	memq/cli/export/perfetto.c \
	memq/cli/export/pprof.c \
	memq/cli/export/protobuf.c \
	memq/cli/export/protobuf.h \
	memq/cli/export/stacks.c \
	memq/cli/export/stacks.h
