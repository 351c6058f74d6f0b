// Follows the program from one stack to another: signal handlers, coroutines, longjmp and exceptions.
#pragma once

#include "memq/recording/calls/calls.h"

// The stack pointer was given a value that does not derive from its old one. Decides whether that unwinds
// the running stack, resumes a suspended one, or begins a new one.
void switches_stack_pointer_set(uint64_t old_sp, uint64_t sp, uint64_t clock);

// The same, in code that goes on in its function. It may only have moved up within its caller's frame.
void switches_stack_pointer_moved(uint64_t old_sp, uint64_t sp, uint64_t clock);

// Whether the running stack is new, and no function has been entered on it.
bool switches_stack_is_unused(void);

// On such a stack the program jumped into the middle of `function`. If that is open at `sp`, this was no
// coroutine's start, but a longjmp back past an alloca.
void switches_landed_in(const struct function *function, uint64_t sp, uint64_t clock);

// No frame is open, and the program calls or returns. Either may show that this stack goes on from another,
// as a split or a moved one does, whose frames then lack the time that is spent here.
void switches_note_first_call(uint32_t caller, const struct function *callee);
void switches_note_return_without_call(void);

// A signal's handler starts at `sp`.
void switches_signal_delivered(struct interruption interruption, uint64_t sp);

// The handler returned, to `sp`. Returns the call that was pending.
uint64_t switches_signal_returned(uint64_t sp);

// Destroys a thread's shadow stack and those that it interrupted.
void switches_abandon(struct shadow_stack *shadow_stack);
