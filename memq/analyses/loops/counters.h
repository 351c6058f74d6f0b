// Finds a loop's induction variables, and what each of its other values depends on.
#ifndef MEMQ_ANALYSES_LOOPS_COUNTERS_H
#define MEMQ_ANALYSES_LOOPS_COUNTERS_H

#include "memq/analyses/loops/values.h"

// Why a value changes within a loop.
enum { BY_COUNTER = 1, BY_DATA = 2, BY_UNKNOWN = 4 };

// One at the head of the loop.
struct phi {
    uint32_t id;
    uint32_t entry, latch;  // the value that it gets from outside, and one from inside
    uint64_t step, next;    // fingerprints
    bool is_invariant, is_counter, is_reloadable, is_forwarded;
    bool is_nested;        // a counter that inner loops advance
    bool has_unsure_step;  // from memory that the loop might change
};

// The loop in hand, and working space for those of one function.
struct loop_code {
    const struct values *values;
    uint64_t *prints, *trial;  // by value; they differ only within the loop
    uint8_t *varies;           // by value; 0 outside the loop
    bool *is_steady;           // by value: the phi of an inner loop that gains a constant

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

// Takes up the loop at `header`, after those inside it. False when memory runs out. counters_leave follows
// either way.
bool counters_find(struct loop_code *code, struct vertex *header);
void counters_leave(struct loop_code *code);

#endif
