// The rows of `contexts`, to which analyses add.
#pragma once

#include "memq/common/array.h"
#include "memq/recording/calls/contexts.h"
#include "memq/recording/heap/objects.h"

struct context_row {
    uint32_t id;
    uint32_t place;  // of a loop
    struct context context;
    uint64_t total_instructions;
    struct counts counts;
    struct {
        uint64_t instructions, allocs, allocated_bytes;
        struct counts counts;
    } omitted;  // the work of its calls that have no row under it
    uint64_t iterations, working_set;
    bool has_counts, has_working_set;
    bool is_interleaved;  // Another thread or stack ran in it, so its working set may be off.
};

struct context_tree {
    ARRAY(struct context_row) rows;  // by id, and then those of the overflow
};

// CONTEXTS with all that has run up to the snapshot, from malloc. NULL when memory runs out.
struct snapshot;
struct context *contexts_copy(const struct snapshot *snapshot);

struct notices;
void contexts_add_notices(struct notices *notices);
