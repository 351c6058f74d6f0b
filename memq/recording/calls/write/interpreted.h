// Keeps a frame on the shadow stack for each of an interpreter's own. They lie on the frame of the
// interpreter's loop that runs them.
//
// The loop reports before each bytecode and before each call that it makes. Only then is the interpreter's
// memory read, so a backtrace in any other code needs nothing but the shadow stack.
#pragma once

#include "memq/recording/calls/calls.h"

// The loop has just been entered, with `thread` as its first argument.
void interpreted_enter_loop(uint64_t thread);

void interpreted_before_bytecode(uint64_t clock);
void interpreted_before_call(uint64_t clock);

// Before a backtrace. If that is in the loop's own code, the innermost frame may have moved on to another
// line.
void interpreted_update_line(void);

void interpreted_release(struct shadow_stack *shadow_stack);
