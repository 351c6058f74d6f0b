noinst_LIBRARIES += libtables.a
libtables_a_CFLAGS = $(AM_CFLAGS) $(RECORDING_CFLAGS)
libtables_a_SOURCES = $(ANALYSIS_TABLE_SOURCES) \
	memq/tables/base/analyses.c \
	memq/tables/base/analyses.h \
	memq/tables/base/columns.h \
	memq/tables/base/snapshot.c \
	memq/tables/base/snapshot.h \
	memq/tables/base/keys.c \
	memq/tables/base/keys.h \
	memq/tables/base/merging.h \
	memq/tables/code/basic_blocks.c \
	memq/tables/code/contexts.c \
	memq/tables/code/contexts.h \
	memq/tables/code/costs.c \
	memq/tables/code/costs.h \
	memq/tables/code/functions.c \
	memq/tables/code/inlined.c \
	memq/tables/code/intensity.c \
	memq/tables/code/lines.c \
	memq/tables/code/overflow.c \
	memq/tables/code/overflow.h \
	memq/tables/data/blocks.h \
	memq/tables/data/contents.c \
	memq/tables/data/contents.h \
	memq/tables/data/decode.c \
	memq/tables/data/decode.h \
	memq/tables/data/duplicates.c \
	memq/tables/data/elements.c \
	memq/tables/data/elements.h \
	memq/tables/data/expressions.c \
	memq/tables/data/expressions.h \
	memq/tables/data/functions.c \
	memq/tables/data/globals.c \
	memq/tables/data/globals.h \
	memq/tables/data/instances.c \
	memq/tables/data/live.h \
	memq/tables/data/memory_reader.c \
	memq/tables/data/memory_reader.h \
	memq/tables/data/object_values.c \
	memq/tables/data/typed_memory.c \
	memq/tables/data/typed_memory.h \
	memq/tables/data/vectors.c \
	memq/tables/data/vectors.h \
	memq/tables/heap/advice_places.c \
	memq/tables/heap/advice_places.h \
	memq/tables/heap/object_rows.c \
	memq/tables/heap/object_rows.h \
	memq/tables/heap/objects.c \
	memq/tables/heap/packer.c \
	memq/tables/heap/packer.h \
	memq/tables/heap/packing.c \
	memq/tables/heap/packing.h \
	memq/tables/heap/shadow.c \
	memq/tables/heap/shadow.h \
	memq/tables/heap/shapes.c \
	memq/tables/heap/shapes.h \
	memq/tables/heap/sites.c \
	memq/tables/heap/sizes.c \
	memq/tables/heap/timeline.c \
	memq/tables/heap/timeline.h \
	memq/tables/leaks/chunk_headers.c \
	memq/tables/leaks/chunk_headers.h \
	memq/tables/leaks/dead_frames.c \
	memq/tables/leaks/dead_frames.h \
	memq/tables/leaks/interpreted_objects.c \
	memq/tables/leaks/interpreted_objects.h \
	memq/tables/leaks/leak_scan.c \
	memq/tables/leaks/leak_scan.h \
	memq/tables/leaks/leaks.c \
	memq/tables/leaks/leaks.h \
	memq/tables/leaks/program_memory.c \
	memq/tables/leaks/program_memory.h \
	memq/tables/leaks/roots.c \
	memq/tables/leaks/roots.h \
	memq/tables/leaks/thread_descriptors.c \
	memq/tables/leaks/thread_descriptors.h \
	memq/tables/names/allocator_roles.c \
	memq/tables/names/allocator_roles.h \
	memq/tables/names/binaries.c \
	memq/tables/names/binaries.h \
	memq/tables/names/interpreter_builds.c \
	memq/tables/names/interpreter_builds.h \
	memq/tables/names/names.c \
	memq/tables/names/names.h \
	memq/tables/names/portable_stacks.c \
	memq/tables/names/portable_stacks.h \
	memq/tables/names/stacks.c \
	memq/tables/names/stacks.h \
	memq/tables/names/thread_stacks.c \
	memq/tables/names/thread_stacks.h \
	memq/tables/resident/areas.c \
	memq/tables/resident/areas.h \
	memq/tables/resident/blocks.c \
	memq/tables/resident/blocks.h \
	memq/tables/resident/resident.c \
	memq/tables/resident/resident.h \
	memq/tables/run/ancestry.c \
	memq/tables/run/notices.c \
	memq/tables/run/notices.h \
	memq/tables/run/notices_debug_info.c \
	memq/tables/run/notices_heap.c \
	memq/tables/run/notices_pools.c \
	memq/tables/run/notices_run.c \
	memq/tables/run/process.c \
	memq/tables/run/threads.c \
	memq/tables/run/traces.c \
	memq/tables/tables.c \
	memq/tables/tables.h

# What a program that has the tables links.
TABLES_LIBS = libtables.a libreaders.a libreach.a libsymbols.a libcommon.a $(PICOQL_LIBS) $(SYMBOLS_LIBS)

noinst_PROGRAMS += print-catalog
print_catalog_SOURCES = memq/tables/print_catalog.c
print_catalog_LDADD = $(TABLES_LIBS)

CLEANFILES += sql/catalog.c
sql/catalog.c: print-catalog$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) sql && ./print-catalog > $@.new && mv $@.new $@
