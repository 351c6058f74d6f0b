#include "memq/tool/hooks/debugger.h"

#include "memq/process/gate.h"
#include "memq/process/host.h"
#include "memq/process/kernel.h"
#include "memq/process/link.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/run/run.h"
#include "memq/recording/run/threads.h"
#include "memq/tool/instrument/fallback.h"
#include "memq/tool/process/interrupts.h"
#include "memq/tool/traces/watchpoints.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/gdbserver.h"
#include "memq/tool/valgrind/guest.h"

#include <pub_tool_gdbserver.h>

static const struct debugger_host *host;
static bool is_called_in_pause;

static void prepare(ThreadId tid) {
    if (!watchpoints_are_possible) core_outdate_translations();
    watchpoints_are_possible = true;
    core_keep_registers_precise();
    gate_enter();
    if (host->is_in_program() && !is_called_in_pause) host->suspend(tid);
    if (tid && !host->is_in_program() && VG_(get_IP)(tid) & CORE_ALIAS) fallback_cancel(tid);
    gate_leave();
}

// If GDB has moved the thread, as it does to call a function, Valgrind jumps straight to its scheduler. That
// expects the gate as the program's code has it.
static void serve(void (*talk_to_gdb)(void)) {
    if (RUN->state != RUN_RUNNING) return talk_to_gdb();
    ThreadId tid = VG_(get_running_tid)();
    if (!gdbserver_has_thread(tid)) tid = VG_INVALID_THREADID;
    uint64_t address = tid ? VG_(get_IP)(tid) : 0;
    host_become_independent();
    struct gate_loan loan = gate_lend();
    prepare(tid);
    talk_to_gdb();
    if (gdbserver_is_connected()) shared_store(GATE->paused, 0);
    gdbserver_stop_anywhere(watchpoints_exist());
    gate_enter();
    host->review();
    gate_leave();
    if (tid && host->is_in_program() && VG_(get_IP)(tid) != address) {
        loan = (struct gate_loan){.nesting = 1, .was_closed = true};
        is_called_in_pause = false;
        host_end_wait();
    }
    gate_take_back(loan);
}

// Valgrind ends the run if it cannot make its pipes.
static bool can_make_pipes(void) {
    char *folder = host_format("%s", RUN->debugger.prefix), *slash = VG_(strrchr)(folder, '/');
    if (slash) slash[1] = '\0';
    bool can = kernel_can_create_in(slash ? folder : ".");
    host_free(folder);
    return can;
}

void debugger_review(void) {
    uint64_t unused;
    if (likely(!mailbox_take(&RUN->mailbox, MAIL_DEBUGGER, &unused))) return;
    ThreadId tid = VG_(get_running_tid)();
    enum debugger_state state = !gdbserver_has_thread(tid) ? DEBUGGER_TOO_LATE
                                : can_make_pipes()         ? DEBUGGER_OPEN
                                                           : DEBUGGER_NO_PIPES;
    if (state == DEBUGGER_OPEN) gdbserver_open(tid);
    shared_store(RUN->debugger.state, state);
}

// The superblock that was to run next knows nothing of GDB's breakpoints, so it is outdated.
static void look_for_gdb(void) {
    debugger_review();
    ThreadId tid = VG_(get_running_tid)();
    if (!gdbserver_has_thread(tid) || !gdbserver_is_called(tid)) return;
    if (host->is_in_program()) guest_set_register(tid, GUEST_IP, THREADS[NOW->thread].address);
    core_outdate_translations();
    is_called_in_pause = true;
    VG_(gdbserver)(tid);
    is_called_in_pause = false;
}

void debugger_init(const struct debugger_host *its_host) {
    host = its_host;
    const char *prefix = gdbserver_prefix();
    RUN->debugger.prefix = arena_text(prefix, VG_(strlen)(prefix));
    RUN->debugger.state = gdbserver_is_on() ? DEBUGGER_OPEN : DEBUGGER_CLOSED;
    gdbserver_surround(serve);
    watchpoints_register();
    interrupts_hooks = (struct interrupts_hooks){.during_pause = look_for_gdb, .after_pause = host->review};
}

bool debugger_run_monitor_command(const char *command) {
    while (VG_(isspace)(*command)) command++;
    if (VG_STREQ(command, "help"))
        VG_(gdb_printf)("\nmemq's own monitor command:\n  sql STATEMENT   answers as `memq sql` does\n");
    if (!VG_STREQN(3, command, "sql") || (command[3] && !VG_(isspace)(command[3]))) return false;
    host_become_independent();
    unsigned depth = gate_step_out();
    struct link_request request = {.verb = LINK_PRINT, .size = VG_(strlen)(command + 3)};
    struct link_reply reply = link_ask(request, command + 3, -1);
    gate_step_in(depth);
    VG_(gdb_printf)("%s", reply.body ? (const char *)reply.body : "memq's server does not answer\n");
    host_free(reply.body);
    return true;
}
