// Follows Valgrind's threads as they start, take turns, handle signals, get names and end.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

void thread_hooks_register(void);

// When the arena exists.
void thread_hooks_init(void);

// Enters the gate, with `tid` as the running thread. To be followed by gate_leave.
void thread_hooks_enter(ThreadId tid);

// In a forked child: ends all other threads.
void thread_hooks_keep_only(ThreadId tid);

// `tid` is about to exit by itself. True if that ends the process.
bool thread_hooks_exit_is_last(ThreadId tid);

// The id of the live thread that Linux knows by this number, or 0.
uint32_t thread_hooks_find(int kernel_tid);

void thread_hooks_after_syscall(ThreadId tid, UInt number, const UWord *arguments, SysRes result);

// For when GDB may have stopped a thread in the middle of its code.
void thread_hooks_publish_registers(void);
