// Follows the program's address space: what is mapped at the start, and the system calls that change it.
#pragma once

#include "memq/tool/valgrind/valgrind.h"

void memory_hooks_register(void);

// For a call that succeeded with `result`.
void memory_hooks_after_syscall(ThreadId tid, UInt number, const UWord *arguments, UWord result);
