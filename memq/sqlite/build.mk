extensiondir = $(tooldir)/sqlite
extension_PROGRAMS = tooldir/sqlite/memq.so

tooldir_sqlite_memq_so_SOURCES = %D%/client.h %D%/cursor.c %D%/cursor.h %D%/extension.c %D%/host.h %D%/instant.c \
	%D%/instant.h %D%/plan.c %D%/plan.h %D%/program.c %D%/program.h %D%/rows.c %D%/rows.h %D%/survey.c \
	%D%/survey.h %D%/tables.c %D%/tables.h %D%/values.c %D%/values.h \
	memq/common/abridge.c memq/common/runtime_dir.c memq/common/sql_functions.c \
	picoql/base/error.c picoql/base/result.c picoql/base/token.c picoql/base/value.c picoql/net/json.c \
	picoql/net/protocol.c picoql/net/remote.c picoql/net/wire.c
tooldir_sqlite_memq_so_CPPFLAGS = $(AM_CPPFLAGS) -include memq/sqlite/host.h
# It is loaded into clients that have no sanitizer.
tooldir_sqlite_memq_so_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC -fvisibility=hidden
tooldir_sqlite_memq_so_LDADD = $(JANSSON_LIBS)
# SQLite is not linked, so a call that would bypass the client's own fails here. After a failed load, SQLite
# closes the library while what it had registered still points there.
tooldir_sqlite_memq_so_LINK = $(CC) -shared $(LDFLAGS) -Wl,-z,defs,-z,nodelete -o $@
