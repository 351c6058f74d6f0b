# What a program needs after libsymbols.a.
SYMBOLS_LIBS = libarch.a $(LIBDW_LIBS) $(LIBDEFLATE_LIBS) $(ZSTD_LIBS) $(IBERTY_LIBS) $(ZYDIS_LIBS)

noinst_LIBRARIES += libsymbols.a
libsymbols_a_CPPFLAGS = $(AM_CPPFLAGS) $(LIBDEFLATE_CFLAGS) $(ZSTD_CFLAGS)
libsymbols_a_SOURCES = \
	memq/common/array.h \
	memq/symbols/binary.c \
	memq/symbols/binary.h \
	memq/symbols/binary_private.h \
	memq/symbols/call_ranks.c \
	memq/symbols/functions.c \
	memq/symbols/imports.c \
	memq/symbols/base/pools.c \
	memq/symbols/base/pools.h \
	memq/symbols/base/reader.h \
	memq/symbols/dwarf/debug_info.c \
	memq/symbols/dwarf/debug_info.h \
	memq/symbols/dwarf/die_scanner.c \
	memq/symbols/dwarf/die_scanner.h \
	memq/symbols/dwarf/dies.c \
	memq/symbols/dwarf/dies.h \
	memq/symbols/dwarf/dwarf_file.c \
	memq/symbols/dwarf/dwarf_file.h \
	memq/symbols/dwarf/dwarf_package.c \
	memq/symbols/dwarf/dwarf_package.h \
	memq/symbols/dwarf/inline_tree.c \
	memq/symbols/dwarf/inline_tree.h \
	memq/symbols/dwarf/line_table.c \
	memq/symbols/dwarf/line_table.h \
	memq/symbols/dwarf/scopes.c \
	memq/symbols/dwarf/scopes.h \
	memq/symbols/dwarf/section_memory.c \
	memq/symbols/dwarf/section_memory.h \
	memq/symbols/dwarf/sections.c \
	memq/symbols/dwarf/sections.h \
	memq/symbols/dwarf/split_dwarf.c \
	memq/symbols/dwarf/split_dwarf.h \
	memq/symbols/elf/code_map.c \
	memq/symbols/elf/code_map.h \
	memq/symbols/elf/cold_parts.c \
	memq/symbols/elf/cold_parts.h \
	memq/symbols/elf/debug_file.c \
	memq/symbols/elf/debug_file.h \
	memq/symbols/elf/debug_search.h \
	memq/symbols/elf/debuginfod.c \
	memq/symbols/elf/debuginfod.h \
	memq/symbols/elf/eh_frame.c \
	memq/symbols/elf/eh_frame.h \
	memq/symbols/elf/elf_builder.c \
	memq/symbols/elf/elf_builder.h \
	memq/symbols/elf/elf_file.c \
	memq/symbols/elf/elf_file.h \
	memq/symbols/elf/ranges.h \
	memq/symbols/elf/symbol_table.c \
	memq/symbols/elf/symbol_table.h \
	memq/symbols/names/names.c \
	memq/symbols/names/names.h \
	memq/symbols/names/paths.c \
	memq/symbols/names/paths.h \
	memq/symbols/names/runtime.c \
	memq/symbols/names/runtime.h \
	memq/symbols/types/data.c \
	memq/symbols/types/data.h \
	memq/symbols/types/data_private.h \
	memq/symbols/types/frame_rules.c \
	memq/symbols/types/library_blocks.c \
	memq/symbols/types/library_values.c \
	memq/symbols/types/locals.c \
	memq/symbols/types/locals.h \
	memq/symbols/types/parts.c \
	memq/symbols/types/receivers.c \
	memq/symbols/types/stack_slots.c \
	memq/symbols/types/type_names.c \
	memq/symbols/types/types.c \
	memq/symbols/types/values.c \
	memq/symbols/types/values.h

check_PROGRAMS += symbols_test names_test
TESTS += symbols_test names_test

symbols_test_SOURCES = tests/unit/symbols_test.c tests/unit/run_tests.h
symbols_test_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS) -DPROGRAMS_DIR='"$(abspath $(srcdir))/tests/programs"'
symbols_test_LDADD = libsymbols.a $(SYMBOLS_LIBS) $(CHECK_LIBS)

names_test_SOURCES = tests/unit/names_test.c tests/unit/run_tests.h
names_test_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
names_test_LDADD = libsymbols.a $(SYMBOLS_LIBS) $(CHECK_LIBS)
