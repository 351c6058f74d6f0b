// A function's loops, as the server finds them in its machine code and sends them to the tool.
#ifndef MEMQ_ANALYSES_LOOPS_OUTLINE_H
#define MEMQ_ANALYSES_LOOPS_OUTLINE_H

#include "memq/recording/link.h"

// What decides that a loop ends.
enum ending {
    ENDING_UNREAD,   // Its code could not be followed, so neither are its carriers known.
    ENDING_COUNT,    // only its counters
    ENDING_DATA,     // what an iteration loads or computes, as in a search
    ENDING_UNKNOWN,  // a call, for instance
};

enum role {
    ROLE_NONE,
    ROLE_COUNTER,      // an induction variable
    ROLE_ACCUMULATOR,  // which nothing else in the loop reads
    ROLE_RECURRENCE,
    ROLE_LAST_VALUE,  // set by some iterations, and read after the loop
    ROLE_UNKNOWN,
    // These two are recurrences if they are variables of the source, and otherwise nothing.
    ROLE_RELOADABLE,  // what the next iteration could as well load or compute itself
    ROLE_DOUBTFUL,    // a register that a call or a return may or may not read
};

struct home {
    int64_t number;  // a register's, an offset from the canonical frame address, or an address
    enum { HOME_REGISTER, HOME_FRAME, HOME_GLOBAL } kind;
};

// A register or a slot that takes a value from one iteration to the next.
struct outline_carrier {
    struct home home;
    uint64_t source,
        sink;  // an instruction that writes it, and one that reads it; in the arena, their locations
    uint32_t loop;
    uint8_t role, reduction;
    bool is_exposed;     // to pointers and callees
    bool may_alternate;  // It adds some terms and subtracts others, as `v = x - v` does once it is unrolled.
};

// An instruction that loads or stores a carrier.
struct outline_access {
    uint64_t address;
    uint32_t carrier;
};

// Loops are numbered from 1 within their function, each after its parent; 0 is no loop.
struct outline_loop {
    uint64_t jump;  // the address that gives it its Place
    uint64_t head;
    // A store of the loop, and one before the loop that writes where an earlier iteration would have; or 0.
    uint64_t store, store_before;
    int64_t stack_offset;  // of the stack pointer there, from the canonical frame address
    uint32_t parent;
    uint32_t first_carrier, carrier_count;
    uint8_t ending;
    bool has_calls, does_work;
};

// Describes the code from `address` up to the next mark.
struct outline_mark {
    uint64_t address;
    uint32_t loop;        // the innermost
    bool is_head : 1;     // a pass of the loop begins at `address`
    bool is_test : 1;     // this code decides whether the pass is an iteration
    bool is_outside : 1;  // of the function
    // Of the instruction at `address` alone; see struct vertex.
    bool is_scalar : 1, is_read_after : 1, aborts_loop : 1;
    uint8_t may_be_returned : 2, reduction : 4;
};

// The marks, in order of address, are followed by the loops, of which the first is unused, the carriers, loop
// by loop, and their accesses, in order of address.
struct outline {
    uint32_t mark_count, loop_count, carrier_count, access_count;
    struct outline_mark marks[];
};

static inline struct outline_loop *outline_loops(struct outline *outline) {
    return (struct outline_loop *)(outline->marks + outline->mark_count);
}

static inline struct outline_carrier *outline_carriers(struct outline *outline) {
    return (struct outline_carrier *)(outline_loops(outline) + outline->loop_count + 1);
}

static inline struct outline_access *outline_accesses(struct outline *outline) {
    return (struct outline_access *)(outline_carriers(outline) + outline->carrier_count);
}

// Of all that follows the marks.
static inline size_t outline_loops_size(const struct outline *outline) {
    return (outline->loop_count + 1) * sizeof(struct outline_loop) +
           outline->carrier_count * sizeof(struct outline_carrier) +
           outline->access_count * sizeof(struct outline_access);
}

// In the server: outlines the function at the request's `address` in module `offset`, in memory from malloc.
// NULL if the code cannot be read, or is too large.
void *outline_function(const struct link_request *request, size_t *size);

#endif
