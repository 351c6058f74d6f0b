// Keeps a program profiled when it gives up root or calls chroot. See memq/server/output/monitor.h and
// launcher.h.
#pragma once

#include "memq/tool/valgrind/valgrind.h"

// Takes over the launcher's socket from before an exec, unless it is -1.
void privileges_init(int launcher_fd);

// Both are called outside the gate.
void privileges_before_syscall(UInt number, const UWord *arguments);
void privileges_after_syscall(UInt number);
