// Reads what the blocks and the roots hold, in large spans. Each byte is shown as part of the innermost
// block that has it, and otherwise of a root.
#pragma once

#include "memq/reach/graph.h"

enum { BUFFER_SIZE = 256 * 1024 };

// Bytes of a block, or else of a root. `bytes` and `address` are aligned alike.
struct piece {
    uint32_t block, root;
    uint64_t address;  // in a root of words, from 0
    const char *bytes;
    size_t size;
};

struct walk {
    struct graph *graph;
    enum reach_status (*visit)(struct walk *walk, const struct piece *piece);
    // One read fills this for many neighbouring blocks. Its addresses are multiples of WORD_SIZE.
    struct {
        uint64_t start, end;
        bool is_hole;  // unreadable or untouched
        uint64_t words[BUFFER_SIZE / WORD_SIZE];
    } buffer;
};

// Each stops at the first status that is not REACH_OK.
enum reach_status walk_block(struct walk *walk, uint32_t block);
enum reach_status walk_roots(struct walk *walk);

// Where a pointer at `address` stands in its root, as struct reach_verdict has it.
static inline uint64_t root_position(const struct graph *graph, uint32_t root, uint64_t address) {
    return graph->input->roots[root].words ? address / WORD_SIZE : address;
}
