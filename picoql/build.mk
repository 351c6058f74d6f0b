lib_LIBRARIES += picoql/libpicoql.a
picoql_libpicoql_a_SOURCES = \
    picoql/base/base.h picoql/base/error.c picoql/base/result.c picoql/base/result.h picoql/base/run.c \
    picoql/base/run.h picoql/base/token.c picoql/base/value.c \
    picoql/catalog/catalog.c picoql/catalog/catalog.h picoql/catalog/compile.c picoql/catalog/schema.c \
    picoql/catalog/view.c picoql/engine/diagnose.c picoql/engine/engine.h picoql/engine/file.c \
    picoql/engine/guard.c picoql/engine/open.c picoql/engine/save.c picoql/engine/statement.c \
    picoql/engine/copy.c picoql/engine/copy.h \
    picoql/file/btree.c picoql/file/btree.h picoql/file/database.c picoql/file/database.h picoql/file/keys.c \
    picoql/file/keys.h picoql/file/pages.c picoql/file/pages.h picoql/file/record.h \
    picoql/net/connection.c picoql/net/connection.h picoql/net/hold.c picoql/net/hold.h \
    picoql/net/json.c picoql/net/peer.c picoql/net/peer.h picoql/net/protocol.c picoql/net/protocol.h \
    picoql/net/remote.c picoql/net/remote.h picoql/net/server.c picoql/net/session.c picoql/net/wire.c \
    picoql/net/wire.h picoql/print/cell.c picoql/print/cell.h picoql/print/grid.c picoql/print/print.c \
    picoql/vtab/column.h picoql/vtab/extensions.c \
    picoql/vtab/index.c picoql/vtab/index.h picoql/vtab/module.c \
    picoql/vtab/module.h picoql/vtab/plan.c picoql/vtab/plan.h picoql/vtab/source.c picoql/vtab/source.h

# What a program that uses picoql links.
PICOQL_LIBS = picoql/libpicoql.a $(SQLITE_LIBS) $(JANSSON_LIBS)

picoqlincludedir = $(includedir)/picoql
picoqlinclude_HEADERS = picoql/error.h picoql/extension.h picoql/json.h picoql/print.h picoql/query.h picoql/save.h \
    picoql/schema.h picoql/server.h picoql/session.h picoql/table.h picoql/token.h picoql/value.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = picoql/picoql.pc
picoql/picoql.pc: picoql/picoql.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) picoql && sed -e 's|@libdir[@]|$(libdir)|' -e 's|@includedir[@]|$(includedir)|' \
	    -e 's|@VERSION[@]|$(VERSION)|' -e 's|@SANITIZERS[@]|$(SANITIZERS)|' $< >$@
CLEANFILES += picoql/picoql.pc
EXTRA_DIST += picoql/picoql.pc.in

noinst_PROGRAMS += picoql/example/jobs
picoql_example_jobs_SOURCES = picoql/example/jobs.c
picoql_example_jobs_LDADD = $(PICOQL_LIBS)

check_PROGRAMS += picoql/tests/picoql_test
picoql_tests_picoql_test_SOURCES = picoql/tests/engine_test.c picoql/tests/file_test.c \
    picoql/tests/fixture.c picoql/tests/fixture.h \
    picoql/tests/hold_test.c picoql/tests/print_test.c picoql/tests/schema_test.c \
    picoql/tests/server_test.c picoql/tests/table_test.c picoql/tests/tables.c picoql/tests/tables.h
picoql_tests_picoql_test_LDADD = $(PICOQL_LIBS) $(CHECK_LIBS)
TESTS += picoql/tests/picoql_test picoql/tests/example.sh picoql/tests/mistyped.sh
EXTRA_DIST += picoql/tests/example.sh picoql/tests/mistyped.sh tests/fuzz/protocol.c
