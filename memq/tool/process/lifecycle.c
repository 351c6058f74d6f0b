#include "memq/tool/process/lifecycle.h"

#include "memq/process/arena_file.h"
#include "memq/process/gate.h"
#include "memq/process/link.h"
#include "memq/process/spawn.h"
#include "memq/recording/accesses/write/basic_blocks.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/write/blocks.h"
#include "memq/recording/run/write/run.h"
#include "memq/recording/shadow/write/shadow.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/process/fork.h"
#include "memq/tool/process/interrupts.h"
#include "memq/tool/process/options.h"
#include "memq/tool/process/privileges.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/kernel.h"

static enum run_state ending = RUN_SIGNALLED;
static bool is_recording;

static uint64_t elapsed_ns(void) { return kernel_clock_ns(VKI_CLOCK_MONOTONIC) - RUN->started_ns; }

static const char *command_line(void) {
    XArray *text = VG_(newXA)(VG_(malloc), "memq.command", VG_(free), 1);
    VG_(xaprintf)(text, "%s", VG_(args_the_exename));
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++)
        VG_(xaprintf)(text, " %s", *(const HChar **)VG_(indexXA)(VG_(args_for_client), i));
    const char *command = arena_text(VG_(indexXA)(text, 0), VG_(sizeXA)(text));
    VG_(deleteXA)(text);
    return command;
}

void lifecycle_identify_process(void) {
    RUN->pid = VG_(getpid)();
    RUN->parent_pid = VG_(getppid)();
}

void lifecycle_begin(void) {
    arena_file_create();
    run_init();
    code_init();
    shadow_init();
    heap_init(recorder_option("keep-freed").number);
    accesses_init();
    calls_init(recorder_option("max-contexts").number);
    heap_hooks.nanoseconds = elapsed_ns;
    RUN->settings.stack_limit = options_were_given("--num-callers=*") ? VG_(clo_backtrace_size) : 0;
    RUN->started_ns = kernel_clock_ns(VKI_CLOCK_MONOTONIC);
    RUN->command = command_line();
    lifecycle_identify_process();
    options_publish();
    if (RUN->settings.pause_function) RUN->notices |= NOTICE_PAUSE_PENDING;
    privileges_init(recorder_option("memq-launcher-fd").number);
    is_recording = true;
    int status_fd = recorder_option("memq-status-fd").number;
    if (RUN->settings.is_first && status_fd >= 0) link_report_to(status_fd);
    if (link_start()) return;
    if (RUN->settings.is_first) VG_(exit)(1);
    warn("process %d gets no profile", RUN->pid);
}

static void save_and_part(void) {
    struct link_reply reply = link_ask_aloud((struct link_request){.verb = LINK_FINISH}, NULL);
    VG_(free)(reply.body);
    link_close();
    if (reply.succeeded) spawn_reap();
}

void lifecycle_expect(enum run_state state) { ending = state; }

void lifecycle_finish(Int exit_code) {
    (void)exit_code;
    int signal = ending == RUN_KILLED ? VKI_SIGKILL : ending == RUN_SIGNALLED ? core_last_signal() : 0;
    host_become_independent();
    if (options.pauses_at_exit && ending != RUN_KILLED) gate_pause("at exit");
    gate_enter();
    RUN->signal = signal;
    RUN->state = ending;
    gate_leave();
    ANALYSES_CALL(on_finish);
    if (link_is_up()) spawn_leave_launcher();
    save_and_part();
}

void host_arena_full(uint64_t capacity) {
    warn("the recording has outgrown `ulimit -f` (%llu MiB) and ends here; the program goes on",
         (ULong)capacity >> 20);
    RUN->notices |= NOTICE_ARENA_FULL;
    save_and_part();
}

void host_out_of_memory(uint64_t size) {
    VG_(fmsg)
    ("memq is out of address space: it needs %llu MiB more; raise `ulimit -v`\n", (ULong)(size >> 20) + 1);
    if (is_recording) {
        is_recording = false;
        RUN->notices |= NOTICE_ARENA_FULL;
        RUN->state = RUN_KILLED;
        save_and_part();
    }
    VG_(exit)(1);
}
