# All of the command but main(), which the fuzzer replaces.
noinst_LIBRARIES += libcli.a
libcli_a_CPPFLAGS = $(AM_CPPFLAGS) $(READLINE_CFLAGS) $(NCURSES_CFLAGS) $(LIBDEFLATE_CFLAGS) $(ZSTD_CFLAGS) \
	-DMEMQ_BIN_TO_TOOL_DIR=\"$$(realpath -ms --relative-to='$(bindir)' '$(tooldir)')\"
libcli_a_SOURCES = $(OPTION_SOURCES) \
	memq/cli/check/annotations.c memq/cli/check/annotations.h memq/cli/check/checkout.c memq/cli/check/checkout.h \
	memq/cli/check/check.c memq/cli/check/check.h memq/cli/check/empty_schema.c memq/cli/check/empty_schema.h \
	memq/cli/check/output.c memq/cli/check/rules.c \
	memq/cli/check/rules.h memq/cli/check/sought_kinds.c memq/cli/check/sought_kinds.h \
	memq/cli/check/syntax.c memq/cli/check/syntax.h memq/cli/command.c \
	memq/cli/command.h memq/cli/commands/check.c memq/cli/commands/diff.c memq/cli/commands/merge.c \
	memq/cli/commands/ps.c memq/cli/commands/report.c memq/cli/commands/run.c memq/cli/commands/save.c \
	memq/cli/commands/script.c memq/cli/commands/shell.c memq/cli/commands/sql.c memq/cli/commands/watch.c \
	memq/cli/commands/web.c memq/cli/interval.c memq/cli/interval.h memq/cli/launch.c memq/cli/launch.h memq/cli/native_launch.c memq/cli/native_launch.h \
	memq/cli/gzip.c memq/cli/gzip.h memq/cli/printable.c memq/cli/printable.h \
	memq/cli/merge/merger.c memq/cli/merge/merger.h memq/cli/report/cells.c memq/cli/report/cells.h \
	memq/cli/report/json.c memq/cli/report/markdown.c memq/cli/report/report.c memq/cli/report/report.h \
	memq/cli/report/formatted.c memq/cli/report/formatted.h memq/cli/report/text.c memq/cli/shell/catalog.c \
	memq/cli/shell/catalog.h memq/cli/shell/completion.c memq/cli/shell/completion.h \
	memq/cli/shell/debugging.c memq/cli/shell/debugging.h \
	memq/cli/shell/instances.c memq/cli/shell/instances.h \
	memq/cli/shell/dot_commands.c memq/cli/shell/dot_line.c memq/cli/shell/dot_line.h \
	memq/cli/shell/shell.c memq/cli/shell/shell.h memq/cli/shell/terminal.c memq/cli/shell/terminal.h \
	memq/cli/merge/period.c memq/cli/merge/period.h memq/cli/shell/marks.c memq/cli/shell/marks.h \
	memq/cli/readable.c memq/cli/readable.h \
	memq/cli/site_changes.c memq/cli/site_changes.h memq/cli/statements.c memq/cli/statements.h \
	memq/cli/tool_dir.c memq/cli/tool_dir.h memq/cli/web_program.c memq/cli/web_program.h

include memq/cli/export/build.mk
include memq/cli/top/build.mk

CLI_LIBS = libcli.a libclient.a libcommon.a $(PICOQL_LIBS) $(READLINE_LIBS) $(NCURSES_LIBS) $(LIBDEFLATE_LIBS) \
	$(ZSTD_LIBS)

bin_PROGRAMS += bin/memq
bin_memq_SOURCES = memq/cli/main.c
bin_memq_LDADD = $(CLI_LIBS)
