// Watches for the system calls that end the program, since Valgrind does not say how it ended.
#pragma once

#include "memq/tool/valgrind/valgrind.h"

void exit_hooks_before_syscall(ThreadId tid, UInt number, const UWord *arguments);
void exit_hooks_after_syscall(UInt number);
