// Follows the program from one stack to another: signal handlers, coroutines, longjmp and exceptions.
#ifndef MEMQ_PROFILE_SWITCHES_H
#define MEMQ_PROFILE_SWITCHES_H

#include "memq/profile/calls.h"

// The stack pointer was given a value that does not derive from its old one. Decides whether that unwinds
// the running stack, resumes a suspended one, or begins a new one.
void switches_stack_pointer_set(uint64_t old_sp, uint64_t sp, uint64_t clock);

// A signal interrupted code at `interrupted_sp`, which had `note` pending; its handler starts at `sp`.
void switches_signal_delivered(uint64_t interrupted_sp, uint64_t note, uint64_t sp);

// The handler returned, to `sp`. Returns the note that was pending.
uint64_t switches_signal_returned(uint64_t sp);

// Destroys a thread's context and those that it interrupted.
void switches_abandon(struct context *context);

#endif
