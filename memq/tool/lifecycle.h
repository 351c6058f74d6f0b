// How a run begins and ends.
#ifndef MEMQ_TOOL_LIFECYCLE_H
#define MEMQ_TOOL_LIFECYCLE_H

#include "memq/tool/valgrind.h"

// Creates the profile and starts the server, or ends the run before the program has started.
void lifecycle_begin(void);

// Has the profile saved. Valgrind always passes 0.
void lifecycle_finish(Int exit_code);

void lifecycle_identify_process(void);

// They watch for the calls that end the program, since Valgrind does not say how it ended.
void lifecycle_before_syscall(ThreadId tid, UInt number, const UWord *arguments);
void lifecycle_after_syscall(UInt number);

// The arena's file cannot grow past `capacity`. The profile is saved as it is, and the program goes on.
void lifecycle_arena_full(uint64_t capacity);

// The arena cannot get `size` more bytes of address space.
__attribute__((noreturn)) void lifecycle_out_of_memory(uint64_t size);

#endif
