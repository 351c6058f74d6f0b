// The calling-context tree: a node for each function under each chain of its callers, in each thread. Every
// open frame has a context, and each instruction is charged to that of the innermost.
//
// A recursive call goes back to the context of the call that is still open, so recursion adds no nodes.
//
// An import runs thousands of chains of the interpreter's and the standard library's functions, and runs them
// again for each module. So within an import those functions are abridged: each lies directly under the
// nearest other function, and has no children.
#pragma once

#include "memq/recording/arena/arena.h"

#define CONTEXTS REGION(struct context, REGION_CONTEXTS)
#define CONTEXT_COUNT REGION_LENGTH(struct context, REGION_CONTEXTS)

// Two sorts have no function. A thread's root has no parent either, and is the context of an empty stack. The
// other stands for all of its parent's calls that the tree had no room for.
struct context {
    uint64_t instructions;             // its own, up to `calls.charged_at`
    uint64_t entries;                  // Both lack the edges' `recent` calls.
    uint64_t allocs, allocated_bytes;  // of the heap
    uint32_t parent;                   // is always the lower id
    uint32_t thread;
    uint32_t function;
    uint32_t loop;     // for a part of that function, as an analysis numbers them; else 0
    uint32_t omitted;  // the child that stands for calls with no room, once there are any
    bool is_importing, is_abridged;
};

static inline bool context_is_omitted(const struct context *context) {
    return !context->function && context->parent;
}
