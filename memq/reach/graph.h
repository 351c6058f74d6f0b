// The graph of blocks and pointers, and the three stages of a scan: find it, classify its blocks, and
// work out what each retains.
#pragma once

#include "memq/reach/blocks.h"

#define MAX_GRAPH_SIZE (UINT32_MAX - 2)

enum { WORD_SIZE = sizeof(uint64_t) };

// A pointer is strong if it points at its block's start, or if a heuristic explains why it does not.
struct root_pointer {
    uint32_t to;
    uint32_t root;
    uint64_t position;
    bool is_strong;
};

struct graph {
    const struct reach_input *input;
    uint32_t block_count;
    struct block_index index;
    uint64_t bytes_read;
    ARRAY(struct reach_pointer) pointers;
    ARRAY(bool) is_strong;                     // per pointer
    uint32_t *first_pointer;                   // per block, and one for the end
    ARRAY(struct root_pointer) root_pointers;  // in order of preference
    uint32_t *leader;                          // per block: a lost one's definite block, else REACH_NONE
};

static inline bool graph_is_cancelled(const struct graph *graph) {
    const struct reach_callbacks *callbacks = &graph->input->callbacks;
    return callbacks->is_cancelled && callbacks->is_cancelled(callbacks->context, graph->bytes_read);
}

static inline bool word_is_written(const struct reach_input *input, uint32_t block, uint64_t byte_offset) {
    return !input->callbacks.is_written ||
           input->callbacks.is_written(input->callbacks.context, block, byte_offset);
}

static inline enum reach_status graph_add_pointer(struct graph *graph, struct reach_pointer pointer,
                                                  bool is_strong) {
    if (graph->pointers.count == MAX_GRAPH_SIZE) return REACH_TOO_LARGE;
    bool is_added = ARRAY_PUSH(&graph->pointers, pointer) && ARRAY_PUSH(&graph->is_strong, is_strong);
    return is_added ? REACH_OK : REACH_NO_MEMORY;
}

// Fills in the pointers of blocks and of roots.
enum reach_status graph_find_pointers(struct graph *graph);

// Adds the tagged and unaligned pointers to the blocks that these verdicts have as lost.
enum reach_status graph_find_disguised_pointers(struct graph *graph, const struct reach_verdict *verdicts);

// Fills in `leader`, and all of the verdicts but their retained bytes. False when memory runs out.
bool graph_classify(struct graph *graph, struct reach_verdict *verdicts);

// False when memory runs out.
bool graph_sum_retained(const struct graph *graph, struct reach_verdict *verdicts);
