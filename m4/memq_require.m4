# MEMQ_REQUIRE(VARIABLE, MODULES, PACKAGE): find pkg-config MODULES, or name the PACKAGE that has them.
AC_DEFUN([MEMQ_REQUIRE], [
m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config was not found; on Debian and Ubuntu, install pkg-config])])
AC_REQUIRE([PKG_PROG_PKG_CONFIG])
PKG_CHECK_MODULES([$1], [$2], [], [AC_MSG_ERROR([$2 was not found; on Debian and Ubuntu, install $3])])
])
