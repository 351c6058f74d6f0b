// Builds a superblock's exits. Stores take much of a translation's time, so the flags' record is stored only
// by the exits that lead to code which may read it.
#pragma once

#include "memq/arch/amd64/codegen/ops.h"
#include "memq/arch/amd64/flags.h"

struct unstored_flags {
    value words[FLAG_WORDS];
    enum family family;  // of the operation that the present instruction has set, or FAMILIES
};

bool is_flag_word(Int offset);
void flags_set(const struct ops *ops, struct unstored_flags *flags, Int offset, value word);
void flags_store(struct ops *ops, struct unstored_flags *flags);

void exits_build(struct ops *ops, struct condition condition, value destination, IRJumpKind kind,
                 const struct unstored_flags *flags, struct stable_code stable);

// Once the last one is built.
void exits_put_likelier_first(struct ops *ops);
