// Recognises the accumulators of reductions: values that are only ever combined with others by one
// associative operator.
#pragma once

#include "memq/analyses/loops/code/ssa.h"
#include "memq/symbols/types/locals.h"

enum { MAX_CHAIN = 1024 };

// All that is computed from a value, up to where it reaches the next iteration or is stored back.
struct chain {
    const struct ssa *ssa;
    const uint64_t *fingerprints;
    const uint8_t *varies;  // by value: whether it changes in the loop
    uint32_t *marks, mark;  // by value: `mark` for the members

    const struct vertex *loop;
    uint32_t members[MAX_CHAIN], count;
    uint8_t reduction;        // OP_ADD, OP_MULTIPLY, OP_AND, OP_OR, OP_XOR, OP_MIN or OP_MAX
    uint8_t may_be_returned;  // enum result
    bool comes_round;         // It reaches the phi that it started from.
};

enum chain_kind {
    CHAIN_ACCUMULATES,
    CHAIN_REPLACES,  // nothing reads it, but some iterations set it and others do not
    CHAIN_IS_READ,
    CHAIN_UNKNOWN,
};

// Follows a phi or a load through the loop that has the header `loop`, or with NULL through the function.
enum chain_kind chain_follow(struct chain *chain, uint32_t start, const struct vertex *loop);

// Whether the accumulator that was followed last adds some varying terms and subtracts others.
bool chain_has_both_signs(const struct chain *chain);
