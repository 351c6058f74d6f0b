// Call stacks as source frames, with inlined calls expanded.
#pragma once

#include "memq/recording/code/stacks.h"
#include "memq/tables/names/names.h"

// Goes through a stack's source frames, innermost first. Set `stack` alone to begin.
struct frame_walk {
    const struct stack *stack;
    uint32_t depth, next, end;
    bool is_in_main;
};

// The id of the next frame outwards, or 0.
uint32_t stacks_next_frame(struct frame_walk *walk);

// What a stack says of the allocation that it made.
struct stack_summary {
    uint32_t place;                 // see `sites`
    const char *allocator;          // the one that the program called
    uint64_t fingerprint;           // of its functions' names and files, so not of addresses or lines
    uint64_t portable_fingerprint;  // the same under any recorder: see portable_stacks.h
    bool is_cut;                    // --num-callers ended it before `main`
    bool is_meant_to_leak;          // as tcmalloc's stand-in for its own interface is
    bool is_interpreters;           // an interpreter allocated, on the program's behalf or its own
    bool is_changeable;             // the program's own source chose the size
};

// A stack's summary, which is computed once. NULL when memory runs out.
const struct stack_summary *stacks_summary(uint32_t stack);

// The summary's place, as a column's value.
struct picoql_value stacks_place(uint32_t stack);
