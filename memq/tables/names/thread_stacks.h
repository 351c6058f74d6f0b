// Each thread's call stack at the instant of a snapshot, read from its open frames.
//
// These are not among the recorder's stacks, since a thread that waits in a system call cannot be asked for
// one. They have ids of their own, which mean another stack at the next instant.
#pragma once

#include "memq/recording/code/stacks.h"
#include "memq/tables/base/snapshot.h"
#include "memq/tables/names/names.h"

// A thread's stack has this id plus the thread's.
enum { THREAD_STACK_IDS = 2000000000 };

struct thread_stack {
    struct stack callers;
    struct frame_span innermost;  // may be empty
};

// When the program has been held, under names_lock. False when memory runs out.
bool thread_stacks_update(const struct snapshot *snapshot);

// NULL if there is no such thread, or it has ended.
const struct thread_stack *thread_stacks_of(uint64_t thread);

// The id of a stack that is one of those, or else 0.
uint32_t thread_stacks_id(const struct stack *callers);
