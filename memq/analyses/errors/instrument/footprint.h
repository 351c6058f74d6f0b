// What both kinds of translation need to know of a statement.
#pragma once

#include "memq/tool/instrument/translation.h"

// The registers that it reads or writes, as the bits of registers_parts.
uint64_t footprint_parts(const IRSB *superblock, const IRStmt *statement);

// The `union access_info` for an access by the present instruction.
IRExpr *access_info_for(const struct translation *translation, unsigned size);

// A word of the registers that a helper declares.
struct helper_word {
    int offset;
    IREffect effect;
};

enum { MAX_HELPER_WORDS = GUEST_STATE_SIZE / sizeof(uint64_t) };

// Returns how many there are.
int footprint_of_helper(const IRDirty *call, struct helper_word words[MAX_HELPER_WORDS]);
