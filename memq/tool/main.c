// memq's Valgrind tool. It only records, in the arena; the server that it starts gives the records names
// and answers SQL about them.
#include "memq/tool/analysis/counting.h"
#include "memq/tool/heap/allocator.h"
#include "memq/tool/heap/leak_suppressions.h"
#include "memq/tool/hooks/memory_hooks.h"
#include "memq/tool/hooks/requests.h"
#include "memq/tool/hooks/syscall_hooks.h"
#include "memq/tool/hooks/thread_hooks.h"
#include "memq/tool/instrument/fallback.h"
#include "memq/tool/instrument/instrument.h"
#include "memq/tool/process/fork.h"
#include "memq/tool/process/lifecycle.h"
#include "memq/tool/process/options.h"
#include "memq/tool/traces/tracing.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/gdbserver.h"

static void after_options(void) {
    // Chasing hides calls, and runs instructions ahead of the branches that guard them.
    VG_(clo_vex_control).guest_chase = False;
    // A kill would leave its pipes in /tmp, where they stop another user's run of the same pid.
    if (!options_were_given("--vgdb*")) gdbserver_turn_off();
    fork_init(thread_hooks_keep_only);
    lifecycle_begin();
    leak_suppressions_init();
    fallback_init();
    counting_init();
    tracing_init();
    thread_hooks_init();
}

static void finish(Int exit_code) {
    if (VG_(clo_stats)) core_print_stats();
    tracing_finish();
    lifecycle_finish(exit_code);
}

static void before_options(void) {
    VG_(details_name)("memq");
    VG_(details_version)(MEMQ_VERSION);
    VG_(details_description)("a memory profiler that answers SQL");
    VG_(details_copyright_author)("Copyright (C) the memq authors. GNU GPL, version 2 or later.");
    VG_(details_bug_reports_to)("memq's maintainers");
    VG_(details_avg_translation_sizeB)(320);

    VG_(basic_tool_funcs)(after_options, instrument, finish);
    VG_(needs_command_line_options)(options_parse, options_print_usage, options_print_debug_usage);
    VG_(needs_xml_output)();
    VG_(needs_client_requests)(requests_handle);
    allocator_register();
    memory_hooks_register();
    syscall_hooks_register();
    thread_hooks_register();
}

VG_DETERMINE_INTERFACE_VERSION(before_options)
