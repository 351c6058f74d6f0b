#include "memq/tool/lifecycle.h"

#include "memq/tool/arena_file.h"
#include "memq/tool/core_private.h"
#include "memq/tool/fork.h"
#include "memq/tool/gate.h"
#include "memq/tool/kernel.h"
#include "memq/tool/link.h"
#include "memq/tool/options.h"
#include "memq/tool/privileges.h"
#include "memq/tool/spawn.h"
#include "memq/tool/thread_hooks.h"

#define RUN (&PROFILE->run)

static enum run_state ending = RUN_SIGNALLED;
static bool is_recording;

uint64_t timeline_host_nanoseconds(void) { return kernel_clock_ns(VKI_CLOCK_MONOTONIC) - RUN->started_ns; }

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
    uint32_t stack_depth = options_were_given("--num-callers=*") ? VG_(clo_backtrace_size) : 0;
    profile_init(&(struct profile_options){.stack_depth = stack_depth, .keep_freed = options.keep_freed});
    RUN->started_ns = kernel_clock_ns(VKI_CLOCK_MONOTONIC);
    RUN->command = command_line();
    lifecycle_identify_process();
    options_publish();
    if (RUN->settings.pause_function) RUN->notices |= NOTICE_PAUSE_PENDING;
    spawn_init();
    privileges_init(options.launcher_fd);
    is_recording = true;
    if (options.status_fd >= 0) link_report_to(options.status_fd);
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

void lifecycle_finish(Int exit_code) {
    (void)exit_code;
    int signal = ending == RUN_KILLED ? VKI_SIGKILL : ending == RUN_SIGNALLED ? core_last_signal() : 0;
    fork_become_independent();
    if (options.pauses_at_exit && ending != RUN_KILLED) gate_pause("at exit");
    gate_enter();
    RUN->signal = signal;
    RUN->state = ending;
    gate_leave();
    if (link_is_up()) spawn_leave_launcher();
    save_and_part();
}

// Valgrind acts out a SIGKILL that the program sends to one of its threads, and runs the tool's `fini` first.
static bool kills_itself(UInt number, const UWord *arguments) {
    if (number == __NR_kill || number == __NR_tkill)
        return arguments[1] == VKI_SIGKILL && thread_hooks_find(arguments[0]);
    return number == __NR_tgkill && (int)arguments[0] == RUN->pid && arguments[2] == VKI_SIGKILL;
}

static bool is_exec(UInt number) { return number == __NR_execve || number == __NR_execveat; }

void lifecycle_before_syscall(ThreadId tid, UInt number, const UWord *arguments) {
    if (number == __NR_exit_group || (number == __NR_exit && thread_hooks_exit_is_last(tid))) {
        ending = RUN_EXITED;
        RUN->exit_code = arguments[0] & 0xff;
    } else if (kills_itself(number, arguments)) {
        ending = RUN_KILLED;
    } else if (is_exec(number)) {
        RUN->state = RUN_EXEC;
    }
}

void lifecycle_after_syscall(UInt number) {
    if (is_exec(number)) RUN->state = RUN_RUNNING;
}

void lifecycle_arena_full(uint64_t capacity) {
    warn("the recording has outgrown `ulimit -f` (%llu MiB) and ends here; the program goes on",
         (ULong)capacity >> 20);
    RUN->notices |= NOTICE_ARENA_FULL;
    save_and_part();
}

void lifecycle_out_of_memory(uint64_t size) {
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
