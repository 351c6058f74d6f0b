noinst_LIBRARIES += libtables.a
libtables_a_CFLAGS = $(AM_CFLAGS) $(PROFILE_CFLAGS)
libtables_a_SOURCES = $(ANALYSIS_TABLE_SOURCES) \
	memq/tables/ancestry.c \
	memq/tables/basic_blocks.c \
	memq/tables/binaries.c \
	memq/tables/binaries.h \
	memq/tables/columns.h \
	memq/tables/costs.c \
	memq/tables/costs.h \
	memq/tables/functions.c \
	memq/tables/instant.c \
	memq/tables/instant.h \
	memq/tables/intensity.c \
	memq/tables/keys.c \
	memq/tables/keys.h \
	memq/tables/leak_scan.c \
	memq/tables/leak_scan.h \
	memq/tables/leaks.c \
	memq/tables/lines.c \
	memq/tables/names.c \
	memq/tables/names.h \
	memq/tables/notices.c \
	memq/tables/notices.h \
	memq/tables/notices_debug_info.c \
	memq/tables/notices_run.c \
	memq/tables/object_rows.c \
	memq/tables/object_rows.h \
	memq/tables/objects.c \
	memq/tables/process.c \
	memq/tables/program_memory.c \
	memq/tables/program_memory.h \
	memq/tables/roots.c \
	memq/tables/roots.h \
	memq/tables/shadow.c \
	memq/tables/shadow.h \
	memq/tables/sites.c \
	memq/tables/sizes.c \
	memq/tables/stacks.c \
	memq/tables/stacks.h \
	memq/tables/tables.c \
	memq/tables/tables.h \
	memq/tables/threads.c \
	memq/tables/timeline.c
