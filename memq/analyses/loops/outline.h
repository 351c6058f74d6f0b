// A function's loops, as the server finds them in its machine code and sends them to the tool.
#ifndef MEMQ_ANALYSES_LOOPS_OUTLINE_H
#define MEMQ_ANALYSES_LOOPS_OUTLINE_H

#include "memq/profile/link.h"

// Loops are numbered from 1 within their function, each after its parent; 0 is no loop.
struct outline_loop {
    uint64_t jump;  // the address that gives it its Place
    uint32_t parent;
    bool has_calls;
};

// Describes the code from `address` up to the next mark.
struct outline_mark {
    uint64_t address;
    uint32_t loop;    // the innermost
    bool is_head;     // a pass of the loop begins at `address`
    bool is_test;     // this code decides whether the pass is an iteration
    bool is_outside;  // of the function
};

// The marks, in order of address, are followed by the loops, of which the first is unused.
struct outline {
    uint32_t mark_count, loop_count;
    struct outline_mark marks[];
};

static inline struct outline_loop *outline_loops(struct outline *outline) {
    return (struct outline_loop *)(outline->marks + outline->mark_count);
}

// In the server: outlines the function at the request's `address` in module `offset`, in memory from malloc.
// NULL if the code cannot be read, or is too large.
void *outline_function(const struct link_request *request, size_t *size);

#endif
