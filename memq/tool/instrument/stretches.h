// Lets an analysis record several accesses to the stack with one call.
//
// A stretch is a series of statements that all run if the first does, with the same frames open. An address
// is a base plus a constant, so two with the same base lie at a known distance.
#pragma once

#include "memq/tool/instrument/translation.h"

struct based_address {
    uint32_t base;  // only to be compared
    bool is_from_frame_pointer;
    int64_t offset;
};

// Of the statement's access, and the stack pointer after the statement.
struct stretch_step {
    struct based_address address, sp;
};

// For begin_superblock. The functions below then serve instrument_access.
void stretches_begin(struct translation *translation);

static inline int stretches_index_of(const struct translation *translation, const struct effect *effect) {
    return effect - translation->survey.effects;
}

const struct stretch_step *stretches_step(int index);

// Whether any analysis may leave for a fallback there.
bool stretches_may_leave_before(const struct translation *translation, int index);

// The next statement with an access in the stretch of the one at `index`, or 0.
int stretches_next_access(const struct translation *translation, int index);

// Whether the next access of the stretch does the same to the next word of the stack, as in a series of
// pushes or of pops. Writes go down, and reads up.
bool stretches_continues_in_next_word(const struct translation *translation, const struct effect *effect);
