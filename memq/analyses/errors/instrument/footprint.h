// What both kinds of translation need to know of a statement.
#pragma once

#include "memq/tool/instrument/translation.h"

// The registers that it reads or writes, as the bits of registers_parts.
uint64_t footprint_parts(const IRSB *superblock, const IRStmt *statement);

// The `union access_info` for an access by the present instruction.
IRExpr *access_info_for(const struct translation *translation, unsigned size);

// Runs over the words of the registers that a helper declares, with the IREffect on each.
#define FOR_EACH_WORD_OF_HELPER(call, offset_, effect_)                                                      \
    for (int n = 0; n < (call)->nFxState; n++)                                                               \
        for (int repeat = 0, effect_ = (call)->fxState[n].fx; repeat <= (call)->fxState[n].nRepeats;         \
             repeat++)                                                                                       \
            for (int start = (call)->fxState[n].offset + repeat * (call)->fxState[n].repeatLen,              \
                     offset_ = start / 8 * 8;                                                                \
                 offset_ < start + (call)->fxState[n].size; offset_ += 8)
