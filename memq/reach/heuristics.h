// Memcheck's heuristics for the interior pointers that ordinary programs keep in place of a block's start.
//
// They depend on what the block holds. The scan shows them each word as it goes by, so that they need not
// read the block again.
#pragma once

#include "memq/reach/graph.h"

enum { HEAD_WORDS = 2, VTABLE_CACHE_SIZE = 509 };

// A word that points into a mapped file, in a block whose first word does too.
struct inner_vptr {
    uint64_t address;
    uint64_t value;
};

struct heuristics {
    const struct reach_input *input;
    uint64_t (*heads)[HEAD_WORDS];  // the first words of each block
    ARRAY(struct inner_vptr) inner_vptrs;
    struct {
        uint64_t address;
        bool is_vtable;
    } vtables[VTABLE_CACHE_SIZE];
};

// These two return false when memory runs out. `inner_vptrs` must end up in order of address.
bool heuristics_init(struct heuristics *heuristics, const struct reach_input *input);
bool heuristics_note_words(struct heuristics *heuristics, uint32_t block, uint64_t address,
                           const uint64_t *words, size_t count);
void heuristics_deinit(struct heuristics *heuristics);

// Whether `pointer`, which points inside `block`, is as good as one to its start.
bool heuristics_explain(struct heuristics *heuristics, uint32_t block, uint64_t pointer);
