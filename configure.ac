AC_INIT([memq], [0.2.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([memq_config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S

MEMQ_VALGRIND_SDK
MEMQ_REQUIRE([SQLITE], [sqlite3 >= 3.37], [libsqlite3-dev])
MEMQ_REQUIRE([JANSSON], [jansson], [libjansson-dev])
MEMQ_REQUIRE([READLINE], [readline], [libreadline-dev])
MEMQ_REQUIRE([NCURSES], [ncursesw], [libncurses-dev])
MEMQ_REQUIRE([LIBDW], [libdw libelf], [libdw-dev])
AC_CHECK_HEADER([elfutils/debuginfod.h], [],
    [AC_MSG_ERROR([debuginfod.h was not found; on Debian and Ubuntu, install libdebuginfod-dev])])
MEMQ_REQUIRE([LIBDEFLATE], [libdeflate], [libdeflate-dev])
MEMQ_REQUIRE([ZSTD], [libzstd], [libzstd-dev])
PKG_CHECK_MODULES([CHECK], [check], [], [AC_MSG_WARN([`make check` needs Check; on Debian and Ubuntu, install check])])
AC_CHECK_LIB([iberty], [cplus_demangle], [AC_SUBST([IBERTY_LIBS], [-liberty])],
    [AC_MSG_ERROR([libiberty was not found; on Debian and Ubuntu, install libiberty-dev])])
AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull], [AC_SUBST([ZYDIS_LIBS], [-lZydis])],
    [AC_MSG_ERROR([Zydis 4 was not found; on Debian and Ubuntu, install libzydis-dev])])

MEMQ_WEB

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [WARNINGS="-Wall -Wextra -Werror"], [WARNINGS="-Wall -Wextra"])
AC_SUBST([WARNINGS])

AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build all but the Valgrind tool with ASan and UBSan])])
AS_IF([test "x$enable_sanitizers" = xyes],
    [SANITIZERS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZERS])

AC_CHECK_FUNC([_dl_find_object], [], [AC_MSG_WARN([the native recorder needs glibc 2.35, and is left out])])
AM_CONDITIONAL([NATIVE], [test "x$ac_cv_func__dl_find_object" = xyes])

# The collector spends its time in small functions of several files.
AC_MSG_CHECKING([for link-time optimisation])
memq_saved_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS -flto=auto"
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [AC_SUBST([LTO_CFLAGS], [-flto=auto])])
CFLAGS=$memq_saved_CFLAGS
AC_MSG_RESULT([${LTO_CFLAGS:-no}])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
MEMQ_WEB_NOTICE
