tool_PROGRAMS += tooldir/memq-server
tooldir_memq_server_CPPFLAGS = $(AM_CPPFLAGS) $(ZSTD_CFLAGS)
tooldir_memq_server_LDADD = $(TABLES_LIBS)
# A library that lacks a function must stop the server at its start, and not during the last save.
tooldir_memq_server_LDFLAGS = $(AM_LDFLAGS) -Wl,-z,now
tooldir_memq_server_SOURCES = \
	memq/server/child_server.c \
	memq/server/child_server.h \
	memq/server/ending.c \
	memq/server/ending.h \
	memq/server/fork_figures.c \
	memq/server/fork_figures.h \
	memq/server/launcher.c \
	memq/server/launcher.h \
	memq/server/main.c \
	memq/server/output/monitor.c \
	memq/server/output/monitor.h \
	memq/server/output/name_lock.c \
	memq/server/output/name_lock.h \
	memq/server/output/numbered_profiles.c \
	memq/server/output/numbered_profiles.h \
	memq/server/output/profile_name.c \
	memq/server/output/profile_name.h \
	memq/server/program/arena_map.c \
	memq/server/program/arena_map.h \
	memq/server/program/fd_message.c \
	memq/server/program/fd_message.h \
	memq/server/program/hold.c \
	memq/server/program/hold.h \
	memq/server/program/link.c \
	memq/server/program/link.h \
	memq/server/program/log_answers.c \
	memq/server/program/log_answers.h \
	memq/server/program/modules.c \
	memq/server/program/modules.h \
	memq/server/program/named_functions.c \
	memq/server/program/named_functions.h \
	memq/server/program/trace_targets.c \
	memq/server/program/trace_targets.h \
	memq/server/service/debugging.c \
	memq/server/service/debugging.h \
	memq/server/service/background.c \
	memq/server/service/background.h \
	memq/server/service/commands.c \
	memq/server/service/commands.h \
	memq/server/service/profile_file.c \
	memq/server/service/profile_file.h \
	memq/server/service/service.c \
	memq/server/service/service.h
nodist_tooldir_memq_server_SOURCES = sql/catalog.c
