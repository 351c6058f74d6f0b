// The loop forest of one function: its loops, how they nest, and what each carries between iterations. The
// server finds it in the machine code (code/), and sends it to the tool before the function first runs.
#pragma once

#include "memq/recording/link.h"

// What decides that a loop ends.
enum ending {
    ENDING_UNREAD,   // The code could not be analysed, so its carried values are unknown too.
    ENDING_COUNT,    // only its induction variables
    ENDING_DATA,     // what an iteration loads or computes, as in a search
    ENDING_UNKNOWN,  // a call, for instance
};

enum role {
    ROLE_NONE,
    ROLE_COUNTER,      // an induction variable, which gains the same in every iteration
    ROLE_ACCUMULATOR,  // a reduction variable, which nothing else in the loop reads
    ROLE_RECURRENCE,
    ROLE_LAST_VALUE,  // set by some iterations, and read after the loop
    ROLE_UNKNOWN,
    // These two count as recurrences if the debug info has a variable there, and otherwise as nothing.
    ROLE_RELOADABLE,  // what the next iteration could as well load or compute itself
    ROLE_DOUBTFUL,    // a register that a call or a return may or may not read
};

struct home {
    int64_t number;  // of a register, or an offset from the canonical frame address, or an address
    enum { HOME_REGISTER, HOME_FRAME, HOME_GLOBAL } kind;
};

// A value that passes from one iteration to the next, in a register or in a slot (see code/ssa.h).
struct carried_value {
    struct home home;
    uint64_t source,
        sink;  // instructions that write and read it; locations in the arena's copy
    uint32_t loop;
    uint8_t role, reduction;
    bool is_exposed;     // Pointers and callees may reach it.
    bool may_alternate;  // It adds some terms and subtracts others, as `v = x - v` does once it is unrolled.
};

// An instruction that loads or stores a carried value.
struct carried_access {
    uint64_t address;
    uint32_t carried;
};

// Loops are numbered from 1 within their function, each after its parent; 0 is no loop.
struct static_loop {
    uint64_t jump;  // the instruction whose source line stands for the loop
    uint64_t head;
    // A store of the loop, and one before the loop that writes where an earlier iteration would have; or 0.
    uint64_t store, store_before;
    int64_t stack_offset;  // of the stack pointer at the head, from the canonical frame address
    uint32_t parent;
    uint32_t first_carried, carried_count;
    uint8_t ending;
    bool has_calls, does_work;
};

// Describes the code from `address` up to the next annotation.
struct annotation {
    uint64_t address;
    uint32_t loop;        // the innermost
    bool is_head : 1;     // An iteration begins at `address`.
    bool is_test : 1;     // This code is the test at the top of the loop.
    bool is_outside : 1;  // This code belongs to another function.
    // These describe only the instruction at `address`; struct vertex explains them.
    bool is_scalar : 1, is_read_after : 1, aborts_loop : 1;
    uint8_t may_be_returned : 2, reduction : 4;
};

// One block of memory holds this header and four arrays: the annotations by address, the loops from element
// 1, the carried values by loop, and the accesses to those by address.
struct forest {
    uint32_t annotation_count, loop_count, carried_count, access_count;
    struct annotation annotations[];
};

static inline struct static_loop *forest_loops(struct forest *forest) {
    return (struct static_loop *)(forest->annotations + forest->annotation_count);
}

static inline struct carried_value *forest_carried(struct forest *forest) {
    return (struct carried_value *)(forest_loops(forest) + forest->loop_count + 1);
}

static inline struct carried_access *forest_accesses(struct forest *forest) {
    return (struct carried_access *)(forest_carried(forest) + forest->carried_count);
}

// The size of all that follows the annotations.
static inline size_t forest_loops_size(const struct forest *forest) {
    return (forest->loop_count + 1) * sizeof(struct static_loop) +
           forest->carried_count * sizeof(struct carried_value) +
           forest->access_count * sizeof(struct carried_access);
}

// Runs in the server. Analyses the function at the request's `address` in module `offset`, and returns memory
// from malloc. NULL if the code cannot be read, or is too large.
void *forest_of_function(const struct link_request *request, size_t *size);
