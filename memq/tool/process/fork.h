// Gives each forked child a profile of its own, without making fork-then-exec pay for a copy of the arena.
//
// The child borrows its parent's arena, and the parent stands still, until the child either execs or shows
// that it means to stay: then it copies the arena and starts a server. A child that execs promptly has no
// profile of the moment before.
#pragma once

#include "memq/process/host.h"
#include "memq/tool/valgrind/valgrind.h"

// In each child, `keep_only` is called inside the gate with the one thread that goes on.
void fork_init(void (*keep_only)(ThreadId tid));

// Each of these decides whether it is time for a child that borrows to become independent.
void fork_before_syscall(UInt number, const UWord *arguments);
void fork_after_running(void);

// Cleans up after a fork that failed.
void fork_after_syscall(void);
