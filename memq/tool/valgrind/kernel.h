// The tool's own dealings with Linux, where Valgrind offers a tool no function or no constant.
#pragma once

#include "memq/arch/guest.h"
#include "memq/recording/arena/basics.h"

// Returns the call's result, or minus the error number. Arguments that are left out are 0.
#define system_call(name, ...) SYSCALL_(__NR_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYSCALL_(number, a, b, c, d, e, f, ...)                                                              \
    arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

enum {
    ETIMEDOUT = 110,
    MADV_DONTNEED = 4,
    MADV_HUGEPAGE = 14,
    MADV_DONTDUMP = 16,
    MFD_CLOEXEC = 1,
    MREMAP_DONTUNMAP = 4,
    MSG_DONTWAIT = 0x40,
    O_CLOEXEC = 02000000,
    O_PATH = 010000000,
    PIPE_BUF = 4096,
    POLLOUT = 4,
    POLLHUP = 0x10,
    PR_GET_CHILD_SUBREAPER = 37,
    RLIMIT_FSIZE = 1,
    SEEK_DATA = 3,
    SEEK_HOLE = 4,
    SOCK_CLOEXEC = O_CLOEXEC,
    SOCK_SEQPACKET = 5,
};

uint64_t kernel_clock_ns(int clock);

// Returns the events that came within the time, or 0.
short kernel_poll(int fd, short events, int timeout_ms);

// Closes the descriptor unless it is -1, and makes it -1.
void kernel_close(int *fd);
