#include "memq/tool/process/fork.h"

#include "memq/process/ancestry.h"
#include "memq/process/arena_file.h"
#include "memq/process/gate.h"
#include "memq/process/link.h"
#include "memq/process/settings.h"
#include "memq/process/spawn.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/tool/process/lifecycle.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/kernel.h"

enum { BORROWED_INSTRUCTIONS = 20000000 };

// The parent waits until the child's end of this socket is closed, by the child or by its exec. With no
// descriptors for it, the parent pays for a copy instead.
static int handshake[2] = {-1, -1};
static int loan_fd = -1;
static bool is_borrowing, is_vfork;
static uint64_t forked_at;
static void (*end_other_threads)(ThreadId tid);

static void before_fork(ThreadId tid) {
    (void)tid;
    host_become_independent();
    spawn_note_reaper();
    if (system_call(socketpair, VKI_AF_UNIX, VKI_SOCK_STREAM | SOCK_CLOEXEC, 0, handshake) < 0)
        arena_file_take_snapshot();
}

static void in_parent(ThreadId tid) {
    (void)tid;
    arena_file_drop_snapshot();
    kernel_close(&handshake[1]);
    ancestry_serve_child(handshake[0]);
    kernel_close(&handshake[0]);
    gate_enter();
    RUN->notices |= core_traces_children() ? NOTICE_CHILDREN : NOTICE_CHILDREN_UNTRACED;
    RUN->children++;
    gate_leave();
}

static void in_child(ThreadId tid) {
    arena_file_borrow();
    link_close();
    kernel_close(&handshake[0]);
    if (handshake[1] >= 0) loan_fd = core_hide_fd(handshake[1]);
    handshake[1] = -1;
    is_borrowing = true;
    forked_at = NOW->clock;
    gate_reset();
    gate_enter();
    RUN->notices &= ~(NOTICE_CHILDREN | NOTICE_CHILDREN_UNTRACED);
    RUN->notices |= NOTICE_FORKED;
    RUN->children = 0;
    ancestry_begin_child();
    lifecycle_identify_process();
    settings_publish_for_child();
    end_other_threads(tid);
    gate_leave();
}

void fork_init(void (*keep_only)(ThreadId tid)) {
    end_other_threads = keep_only;
    VG_(atfork)(before_fork, in_parent, in_child);
}

void fork_after_syscall(void) {
    arena_file_drop_snapshot();
    kernel_close(&handshake[0]);
    kernel_close(&handshake[1]);
}

// The parent's server has the files of deleted modules, so the parent is kept until the new one has them too.
void host_become_independent(void) {
    if (!is_borrowing) return;
    is_borrowing = false;
    ancestry_ask_parent(loan_fd);
    if (!arena_file_copy())
        warn("process %d gets no profile: `ulimit -f` or the limit on open files is too low", VG_(getpid)());
    else {
        gate_reset();
        if (!link_start()) warn("process %d gets no profile", VG_(getpid)());
    }
    ancestry_part_from_parent(&loan_fd);
}

static bool is_fifo(UWord directory, UWord path) {
    struct vki_stat status;
    return system_call(newfstatat, directory, path, &status) == 0 && VKI_S_ISFIFO(status.st_mode);
}

// A socket or a terminal can be ready, and still wait for as many bytes as it was told to.
static bool is_file_or_pipe(UWord fd) {
    struct vki_stat status;
    return system_call(fstat, fd, &status) == 0 &&
           (VKI_S_ISREG(status.st_mode) || VKI_S_ISFIFO(status.st_mode));
}

static bool is_quick_ioctl(UInt request) {
    static const uint16_t quick[] = {VKI_TCGETS,    VKI_TCSETS,    VKI_TIOCGWINSZ, VKI_TIOCGPGRP,
                                     VKI_TIOCSPGRP, VKI_TIOCSCTTY, VKI_TIOCNOTTY,  VKI_FIOCLEX,
                                     VKI_FIONCLEX,  VKI_FIONBIO};
    for (size_t i = 0; i < sizeof quick / sizeof *quick; i++)
        if (request == quick[i]) return true;
    return false;
}

// The calls that prepare for an exec, as long as they cannot come to wait for the parent.
static bool returns_at_once(UInt number, const UWord *arguments) {
    // clang-format off
    static const uint16_t harmless[] = {
        __NR_execve, __NR_execveat, __NR_close, __NR_close_range, __NR_dup, __NR_dup3, __NR_rt_sigaction,
        __NR_rt_sigprocmask, __NR_sigaltstack, __NR_getpid, __NR_getppid, __NR_gettid, __NR_set_robust_list,
        __NR_prctl, __NR_getuid, __NR_geteuid, __NR_getgid, __NR_getegid, __NR_setuid, __NR_setgid,
        __NR_setresuid, __NR_setresgid, __NR_setgroups, __NR_setsid, __NR_setpgid, __NR_chdir, __NR_fchdir,
        __NR_getcwd, __NR_umask, __NR_faccessat, __NR_faccessat2, __NR_fstat, __NR_newfstatat,
        __NR_getdents64, __NR_lseek, __NR_prlimit64, __NR_getrlimit, __NR_brk, __NR_mmap, __NR_munmap,
        __NR_mprotect, __NR_setpriority, __NR_getrandom, __NR_clock_gettime, __NR_gettimeofday, __NR_madvise,
        __NR_pipe2, __NR_getpgid, __NR_getsid, __NR_getgroups, __NR_setreuid, __NR_setregid, __NR_setrlimit,
        __NR_statx, __NR_uname, __NR_sched_setaffinity,
    };
    // clang-format on
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
        if (number == harmless[i]) return true;
    switch (number) {
    case __NR_fcntl: return arguments[1] <= VKI_F_SETFL || arguments[1] == VKI_F_DUPFD_CLOEXEC;
    case __NR_futex: return (arguments[1] & ~VKI_FUTEX_PRIVATE_FLAG) == VKI_FUTEX_WAKE;
    case __NR_openat: return !is_fifo(arguments[0], arguments[1]);
    case __NR_ioctl: return is_quick_ioctl(arguments[1]);
    case __NR_read: return is_file_or_pipe(arguments[0]) && kernel_poll(arguments[0], VKI_POLLIN, 0);
    case __NR_write: return arguments[2] <= PIPE_BUF && kernel_poll(arguments[0], POLLOUT, 0);
    default: return arch_syscall_is_quick(number);
    }
}

void fork_before_syscall(UInt number, const UWord *arguments) {
    if (is_borrowing && !returns_at_once(number, arguments)) host_become_independent();
    if (!is_borrowing)
        is_vfork = arch_syscall_is_vfork(number) || (number == __NR_clone && arguments[0] & VKI_CLONE_VFORK);
}

bool host_is_spawning(void) { return is_borrowing && is_vfork; }

void fork_after_running(void) {
    if (is_borrowing && NOW->clock - forked_at > BORROWED_INSTRUCTIONS) host_become_independent();
}
