// Dealings with Linux that need no libc, and leave errno alone.
#pragma once

#include "memq/arch/system_call.h"
#include "memq/recording/arena/basics.h"

// Returns the call's result, or minus the error number. Arguments that are left out are 0.
#define system_call(name, ...) SYSCALL_(__NR_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYSCALL_(number, a, b, c, d, e, f, ...)                                                              \
    arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

uint64_t kernel_clock_ns(int clock);

// Returns the events that came within the time, or 0.
short kernel_poll(int fd, short events, int timeout_ms);

// Closes the descriptor unless it is -1, and makes it -1.
void kernel_close(int *fd);

bool kernel_can_create_in(const char *folder);
