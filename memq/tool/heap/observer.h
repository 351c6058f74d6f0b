// Records the blocks of an allocator function that really runs, from its arguments and its result.
//
// That is the program's own malloc or operator new, and what memq's heap cannot stand in for: mimalloc's
// explicit heaps and jemalloc's arenas. A function that only passes on a block which is already recorded adds
// nothing.
#pragma once

#include "memq/tool/heap/allocator_call.h"

// The running thread has just entered the function.
void observer_enter(const struct allocator_call *call);

// For a call of a library that is replaced: whether the library must serve it itself. If so, it is observed.
bool observer_takes(const struct allocator_call *call);

// A return with `result` brings the stack pointer to the value in SLOT_OBSERVED_SP.
void observer_return(uint64_t result, uint64_t clock);
