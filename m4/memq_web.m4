# MEMQ_WEB: decide whether to build the web interface. It needs libmicrohttpd, and the pages: those that a
# tarball carries, or else Node to build them.
AC_DEFUN([MEMQ_WEB], [
AC_ARG_ENABLE([web],
    [AS_HELP_STRING([--disable-web], [leave out `memq web` and the HTML report; --enable-web insists on them])])
web_absent=
web_is_prebuilt=false
AS_IF([test "x$enable_web" = xno], [web_absent="configure was given --disable-web"], [
    AS_IF([test -d "$srcdir/memq/web/prebuilt"], [web_is_prebuilt=true], [
        AC_CHECK_PROGS([NODE], [node nodejs])
        AC_CHECK_PROGS([NPM], [npm])
        AS_IF([test -z "$NPM" || ! $NODE -e 'process.exit(+(parseInt(process.versions.node) < 18))' 2>/dev/null],
            [web_absent="Node 18 and npm were not found; on Debian and Ubuntu, install nodejs and npm"])])
    PKG_CHECK_MODULES([MICROHTTPD], [libmicrohttpd >= 0.9.71], [],
        [web_absent="libmicrohttpd was not found; on Debian and Ubuntu, install libmicrohttpd-dev"])])
AS_IF([test -n "$web_absent" && test "x$enable_web" = xyes], [AC_MSG_ERROR([$web_absent])])
AC_DEFINE_UNQUOTED([MEMQ_WEB_ABSENT], ["$web_absent"], [Why the web interface was left out; empty if it was not.])
AM_CONDITIONAL([WEB], [test -z "$web_absent"])
AM_CONDITIONAL([WEB_PREBUILT], [$web_is_prebuilt])
])

# MEMQ_WEB_NOTICE: say so last, where it is seen.
AC_DEFUN([MEMQ_WEB_NOTICE],
    [AS_IF([test -n "$web_absent"], [AC_MSG_WARN([the web interface is left out: $web_absent])])])
