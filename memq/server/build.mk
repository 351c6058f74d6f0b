tool_PROGRAMS += tooldir/memq-server
tooldir_memq_server_CPPFLAGS = $(AM_CPPFLAGS) $(LIBDEFLATE_CFLAGS)
tooldir_memq_server_LDADD = libtables.a libreaders.a libreach.a libsymbols.a libcommon.a $(PICOQL_LIBS) $(SYMBOLS_LIBS)
# A library that lacks a function must stop the server at its start, and not during the last save.
tooldir_memq_server_LDFLAGS = $(AM_LDFLAGS) -Wl,-z,now
tooldir_memq_server_SOURCES = \
	memq/server/arena_map.c \
	memq/server/arena_map.h \
	memq/server/background.c \
	memq/server/background.h \
	memq/server/commands.c \
	memq/server/commands.h \
	memq/server/ending.c \
	memq/server/ending.h \
	memq/server/fork_figures.c \
	memq/server/fork_figures.h \
	memq/server/hold.c \
	memq/server/hold.h \
	memq/server/launcher.c \
	memq/server/launcher.h \
	memq/server/link.c \
	memq/server/link.h \
	memq/server/main.c \
	memq/server/modules.c \
	memq/server/modules.h \
	memq/server/monitor.c \
	memq/server/monitor.h \
	memq/server/name_lock.c \
	memq/server/name_lock.h \
	memq/server/numbered_profiles.c \
	memq/server/numbered_profiles.h \
	memq/server/fd_message.c \
	memq/server/fd_message.h \
	memq/server/profile_file.c \
	memq/server/profile_file.h \
	memq/server/profile_name.c \
	memq/server/profile_name.h \
	memq/server/service.c \
	memq/server/service.h
