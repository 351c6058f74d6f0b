// Follows threads as they start, take turns and end. Valgrind runs one at a time.
#pragma once

#include "memq/recording/arena/basics.h"

// The running thread starts with `sp`, in a stack that reaches down to `stack_start`. Unless that is known,
// it is taken to fill the object that holds it.
void threads_start(uint64_t sp, uint64_t stack_start, uint64_t stack_end, bool is_start_known);

void threads_switch(uint32_t id);
void threads_end(uint32_t id);

// The running thread left the program's code with the `registers` in its record.
void threads_note_stop(void);

// The running thread has this much of a stack in use.
void threads_note_stack_depth(uint64_t bytes);
