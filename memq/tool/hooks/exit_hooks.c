#include "memq/tool/hooks/exit_hooks.h"

#include "memq/tool/hooks/thread_hooks.h"
#include "memq/tool/process/lifecycle.h"

// Valgrind acts out a SIGKILL that the program sends to one of its threads, and runs the tool's `fini` first.
static bool kills_itself(UInt number, const UWord *arguments) {
    if (number == __NR_kill || number == __NR_tkill)
        return arguments[1] == VKI_SIGKILL && thread_hooks_find(arguments[0]);
    return number == __NR_tgkill && (int)arguments[0] == RUN->pid && arguments[2] == VKI_SIGKILL;
}

static bool is_exec(UInt number) { return number == __NR_execve || number == __NR_execveat; }

void exit_hooks_before_syscall(ThreadId tid, UInt number, const UWord *arguments) {
    if (number == __NR_exit_group || (number == __NR_exit && thread_hooks_exit_is_last(tid))) {
        lifecycle_expect(RUN_EXITED);
        RUN->exit_code = arguments[0] & 0xff;
    } else if (kills_itself(number, arguments)) {
        lifecycle_expect(RUN_KILLED);
    } else if (is_exec(number)) {
        RUN->state = RUN_EXEC;
    }
}

void exit_hooks_after_syscall(UInt number) {
    if (is_exec(number)) RUN->state = RUN_RUNNING;
}
