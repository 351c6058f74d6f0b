// How this processor calls Linux, for code that must not go through libc.
#pragma once

#include <asm/unistd.h>
#include <stddef.h>

// Returns the call's result, or minus the error number.
long arch_syscall(long number, long a, long b, long c, long d, long e, long f);

// Valgrind's own go a word at a time.
void arch_copy(void *to, const void *from, size_t size);
void arch_zero(void *to, size_t size);
