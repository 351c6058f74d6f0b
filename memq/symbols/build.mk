# What a program needs after libsymbols.a.
SYMBOLS_LIBS = $(LIBDW_LIBS) $(LIBDEFLATE_LIBS) $(IBERTY_LIBS) $(ZYDIS_LIBS)

noinst_LIBRARIES += libsymbols.a
libsymbols_a_CPPFLAGS = $(AM_CPPFLAGS) $(LIBDEFLATE_CFLAGS)
libsymbols_a_SOURCES = \
	memq/common/array.h \
	memq/symbols/binary.c \
	memq/symbols/binary.h \
	memq/symbols/binary_private.h \
	memq/symbols/call_ranks.c \
	memq/symbols/code_map.c \
	memq/symbols/code_map.h \
	memq/symbols/cold_parts.c \
	memq/symbols/cold_parts.h \
	memq/symbols/data.c \
	memq/symbols/data.h \
	memq/symbols/data_private.h \
	memq/symbols/debug_file.c \
	memq/symbols/debug_file.h \
	memq/symbols/debug_info.c \
	memq/symbols/debug_info.h \
	memq/symbols/debuginfod.c \
	memq/symbols/debuginfod.h \
	memq/symbols/dies.c \
	memq/symbols/dies.h \
	memq/symbols/dwarf_file.c \
	memq/symbols/dwarf_file.h \
	memq/symbols/dwarf_package.c \
	memq/symbols/dwarf_package.h \
	memq/symbols/eh_frame.c \
	memq/symbols/eh_frame.h \
	memq/symbols/elf_builder.c \
	memq/symbols/elf_builder.h \
	memq/symbols/elf_file.c \
	memq/symbols/elf_file.h \
	memq/symbols/frame_rules.c \
	memq/symbols/frames.c \
	memq/symbols/function_symbols.c \
	memq/symbols/function_symbols.h \
	memq/symbols/functions.c \
	memq/symbols/imports.c \
	memq/symbols/inline_tree.c \
	memq/symbols/inline_tree.h \
	memq/symbols/instructions.c \
	memq/symbols/instructions.h \
	memq/symbols/library_blocks.c \
	memq/symbols/line_table.c \
	memq/symbols/line_table.h \
	memq/symbols/locals.c \
	memq/symbols/locals.h \
	memq/symbols/names.c \
	memq/symbols/names.h \
	memq/symbols/paths.c \
	memq/symbols/paths.h \
	memq/symbols/pools.c \
	memq/symbols/pools.h \
	memq/symbols/reader.h \
	memq/symbols/receivers.c \
	memq/symbols/runtime.c \
	memq/symbols/runtime.h \
	memq/symbols/scopes.c \
	memq/symbols/scopes.h \
	memq/symbols/section_memory.c \
	memq/symbols/section_memory.h \
	memq/symbols/split_dwarf.c \
	memq/symbols/split_dwarf.h \
	memq/symbols/symbol_table.c \
	memq/symbols/type_names.c \
	memq/symbols/types.c \
	memq/symbols/symbol_table.h

check_PROGRAMS += symbols_test names_test
TESTS += symbols_test names_test

symbols_test_SOURCES = tests/unit/symbols_test.c tests/unit/run_tests.h
symbols_test_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS) -DPROGRAMS_DIR='"$(abspath $(srcdir))/tests/programs"'
symbols_test_LDADD = libsymbols.a $(SYMBOLS_LIBS) $(CHECK_LIBS)

names_test_SOURCES = tests/unit/names_test.c tests/unit/run_tests.h
names_test_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
names_test_LDADD = libsymbols.a $(SYMBOLS_LIBS) $(CHECK_LIBS)
