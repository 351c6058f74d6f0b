// Instruments the ways in which control enters and leaves functions, for calls.h.
#pragma once

#include "memq/tool/instrument/translation.h"

// At the first instruction of a translation that `lacks_sleepers`.
void transfers_leave_if_counting(struct translation *translation);

// Finds the function of the superblock's first instruction, and opens its frame if that is its entry.
void transfers_begin(struct translation *translation, uint64_t address);

// The superblock runs on to `address`, past the end of its function's range.
void transfers_fall_through(struct translation *translation, uint64_t address);

// Copies a conditional exit.
void transfers_side_exit(struct translation *translation, IRStmt *exit);

// Copies a statement that sets the stack pointer.
void transfers_set_stack_pointer(struct translation *translation, IRStmt *put, const struct effect *effect);

// For the jump that ends the superblock, after its `instruction_count` instructions.
void transfers_end(struct translation *translation, unsigned instruction_count);

// At the first instruction of the function of --pause-at: leaves for its fallback, which is translated anew,
// if a trace or GDB has come during the pause.
void transfers_leave_if_outdated(struct translation *translation);

// A wrapper is calling the function that it wraps. Valgrind must run that superblock next.
extern bool transfers_call_original;
