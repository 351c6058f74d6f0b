// Finds a loop's induction variables, called counters here, and what each of its other values depends on. It
// does so by trials, each of which evaluates one iteration on fingerprints.
#pragma once

#include "memq/analyses/loops/code/ssa.h"

// Why a value changes within a loop.
enum { BY_COUNTER = 1, BY_DATA = 2, BY_UNKNOWN = 4 };

// A phi at the head of the loop.
struct phi {
    uint32_t id;
    uint32_t entry, latch;  // the value that it gets from outside, and one from inside
    uint64_t step, next;    // fingerprints: its gain in an iteration, and its value in the next trial
    bool is_invariant, is_counter, is_reloadable, is_forwarded;
    bool is_nested;        // a counter that inner loops advance
    bool has_unsure_step;  // from memory that the loop might change
};

// The loop that is being analysed, and working space that the loops of one function share.
struct loop_code {
    const struct ssa *ssa;
    uint64_t *fingerprints, *trial;  // by value; they differ only within the loop
    uint8_t *varies;                 // by value; 0 outside the loop
    bool *has_fixed_step;            // by value: the phi of an inner loop that gains a constant

    struct vertex *header;
    ARRAY(uint32_t) body;  // its values
    ARRAY(struct phi) phis;
    bool has_calls, has_loops;
    bool may_hide_recurrence;  // It stores what the source may compute from the previous iteration's element.
};

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define FOR_EACH(name, array)                                                                                \
    for (__typeof__((array).items + 0) name = (array).items; name < (array).items + (array).count; name++)
// NOLINTEND(bugprone-macro-parentheses)

// Analyses the loop at `header`; its inner loops must come first. False when memory runs out. Call
// induction_leave afterwards either way.
bool induction_find(struct loop_code *code, struct vertex *header);
void induction_leave(struct loop_code *code);
