ACLOCAL_AMFLAGS = -I m4

INCLUDE_PATH = -I$(srcdir) -I$(srcdir)/$(ARCH_FOLDER)
AM_CPPFLAGS = $(INCLUDE_PATH) -D_GNU_SOURCE $(SQLITE_CFLAGS) $(JANSSON_CFLAGS) $(LIBDW_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(SANITIZERS)
ARFLAGS = cr

# The directory that Valgrind is given as VALGRIND_LIB.
tooldir = $(pkglibexecdir)

bin_PROGRAMS =
tool_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LIBRARIES =
noinst_LIBRARIES =
include_HEADERS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =
TESTS =

include picoql/build.mk
include sql/build.mk
include memq/common/build.mk
include memq/arch/build.mk
include memq/interpreters/build.mk
include memq/recording/build.mk
include memq/analyses/build.mk
include memq/options/build.mk
include memq/process/build.mk
include memq/tool/build.mk
include memq/native/build.mk
include memq/symbols/build.mk
include memq/reach/build.mk
include memq/tables/build.mk
include memq/server/build.mk
include memq/client/build.mk
include memq/cli/build.mk
include memq/web/build.mk
include memq/sqlite/build.mk
include packaging/build.mk
include tests/build.mk
