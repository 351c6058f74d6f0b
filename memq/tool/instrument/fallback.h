// Lets an analysis translate code twice: once for the usual case, and once for all cases.
//
// The first translation leaves for the second, its fallback, at the start of an instruction that it cannot
// handle. The fallback is an alias of that instruction. It counts the part of the basic block that had run,
// does the rest of the superblock, and goes on to other code's first translations.
#pragma once

#include "memq/tool/instrument/translation.h"

// Before any code is translated.
void fallback_init(void);

// If `guard` holds, leaves for the fallback of the present instruction. That must have had no effect yet, and
// be the first of its superblock. With core_keep_loads_precise it may also be about to load, if the hook
// may_leave_before says so and no analysis may sleep.
void fallback_emit_exit(struct translation *translation, IRExpr *guard);

// The instruction that an alias stands for.
struct instruction_id fallback_instruction(uint64_t alias);

// The basic block for the instructions before that one, which have run.
uint32_t fallback_prefix(struct instruction_id instruction);

// Takes a thread that is about to run a fallback back to the instruction's own address.
void fallback_cancel(ThreadId tid);
