# MEMQ_VALGRIND_SDK: finds the Valgrind to build against, and checks the private symbols that the tool uses.
AC_DEFUN([MEMQ_VALGRIND_SDK], [
MEMQ_REQUIRE([VALGRIND], [valgrind >= 3.19], [valgrind])
PKG_CHECK_VAR([VALGRIND_PLATFORM], [valgrind], [platform])
PKG_CHECK_VAR([VALGRIND_PREFIX], [valgrind], [prefix])
PKG_CHECK_VAR([VALGRIND_LIBDIR], [valgrind], [libdir])
PKG_CHECK_VAR([VALGRIND_INCLUDEDIR], [valgrind], [includedir])
PKG_CHECK_VAR([VALGRIND_LOAD_ADDRESS], [valgrind], [valt_load_address])
AS_IF([test "x$VALGRIND_PLATFORM" != xamd64-linux],
    [AC_MSG_ERROR([memq runs only on amd64-linux, and this Valgrind is for $VALGRIND_PLATFORM])])

AC_MSG_CHECKING([for Valgrind's tools])
for directory in "$VALGRIND_PREFIX/libexec/valgrind" "$VALGRIND_LIBDIR/valgrind" ""; do
    test -f "$directory/vgpreload_core-$VALGRIND_PLATFORM.so" && break
done
AS_IF([test -z "$directory"], [AC_MSG_ERROR([not found; on Debian and Ubuntu, install valgrind])])
AC_MSG_RESULT([$directory])
AC_SUBST([VALGRIND_TOOLDIR], [$directory])
AC_DEFINE_UNQUOTED([MEMQ_VALGRIND], ["$VALGRIND_PREFIX/bin/valgrind"], [The launcher that fits the tool.])

AC_CHECK_TOOL([NM], [nm], [nm])
AC_MSG_CHECKING([for the private symbols of Valgrind that memq uses])
$NM "$VALGRIND_LIBDIR/valgrind/libcoregrind-$VALGRIND_PLATFORM.a" \
    "$VALGRIND_LIBDIR/valgrind/libvex-$VALGRIND_PLATFORM.a" >conftest.symbols 2>&AS_MESSAGE_LOG_FD
dnl A symbol can be wrapped only where one object calls it in another.
for symbol in "D vgPlain_fd_hard_limit" "T vgPlain_discard_translations" "B vgPlain_clo_trace_children" \
    "B vgPlain_clo_read_inline_info" "U vgPlain_load_suppressions" "U vgModuleLocal_new_dwarf3_reader" \
    "U do_iropt_BB" "U vgPlain_am_get_advisory" "U vgModuleLocal_read_debuginfo_dwarf3" \
    "D vgPlain_clo_vgdb" "U vgPlain_am_get_advisory_client_simple" \
    "U vgPlain_am_is_valid_for_client_or_free_or_resvn" "U vgPlain_gdbserver_report_signal" \
    "T vgPlain_is_exiting" "U vgPlain_getenv" "U vgPlain_redir_do_lookup" "U vgPlain_am_mmap_client_heap" \
    "T vgPlain_am_mmap_anon_fixed_client" "B vgPlain_clo_soname_synonyms" "U vgPlain_show_all_errors" \
    "U vgModuleLocal_read_callframe_info_dwarf3" "U vgPlain_use_CF_info" "T vgModuleLocal_img_from_local_file" \
    "T vgModuleLocal_img_done" "T vgModuleLocal_canonicaliseCFI" "T vgModuleLocal_finish_CFSI_arrays" \
    "U vgPlain_add_suppression_file" "U vgPlain_pp_StackTrace" "U vgPlain_print_preamble" \
    "U vgPlain_logging_atfork_child" "U vgPlain_clo_toolname" "U vgPlain_clo_fullpath_after" "U vgModuleLocal_img_strcmp_c" \
    "U vgPlain_am_extend_map_client" "U vgPlain_read" "U vgPlain_record_ExeContext" "U LibVEX_Translate" \
    "U server_main" "T remote_connected" "T vgPlain_gdbserver_activity" "T vgPlain_force_vgdb_poll" \
    "T vgPlain_is_valid_tid" "B vgPlain_clo_vgdb_prefix" "U vexSetAllocModeTEMP_and_clear" \
    "U sanityCheckIRSB" "D vgPlain_clo_sanity_level" "B vgPlain_tt_fast" "T amd64g_calculate_condition"; do
    grep -q " $symbol\$" conftest.symbols ||
        AC_MSG_ERROR([this Valgrind lacks "$symbol": it is too new for memq, or was built with --enable-lto])
done
AC_MSG_RESULT([yes])
])
