// The constants of Linux that Valgrind's headers lack.
#pragma once

#include "memq/arch/guest.h"
#include "memq/process/kernel.h"

enum {
    MADV_DONTNEED = 4,
    MREMAP_DONTUNMAP = 4,
    O_CLOEXEC = 02000000,
    O_PATH = 010000000,
    PIPE_BUF = 4096,
    POLLOUT = 4,
    RLIMIT_FSIZE = 1,
    SOCK_CLOEXEC = O_CLOEXEC,
    SOCK_SEQPACKET = 5,
};
