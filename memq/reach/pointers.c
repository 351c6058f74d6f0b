// Finds the plain pointers, which are aligned words: first those in blocks, and then those in roots.
#include "memq/reach/heuristics.h"
#include "memq/reach/walk.h"

enum root_hold { HOLD_NONE, HOLD_WEAK, HOLD_STRONG };

struct interior_pointer {
    uint64_t value;
    uint32_t index;
};

struct scan {
    struct walk walk;
    uint8_t *root_holds;                       // per block, an enum root_hold
    ARRAY(struct interior_pointer) interiors;  // judged once every block has been seen
    struct heuristics heuristics;
};

static enum reach_status add_block_words(struct scan *scan, uint32_t from, uint64_t address,
                                         const uint64_t *words, size_t count) {
    struct graph *graph = scan->walk.graph;
    const struct reach_block *blocks = graph->input->blocks;
    if (!heuristics_note_words(&scan->heuristics, from, address, words, count)) return REACH_NO_MEMORY;
    uint32_t near = from;
    for (size_t i = 0; i < count; i++) {
        struct reach_pointer pointer = {from, block_at(&graph->index, words[i], near),
                                        address + i * WORD_SIZE - blocks[from].address};
        if (pointer.to == REACH_NONE || !word_is_written(graph->input, from, pointer.byte_offset)) continue;
        near = pointer.to;
        bool is_start = words[i] == blocks[pointer.to].address;
        if (!is_start &&
            !ARRAY_PUSH(&scan->interiors, (struct interior_pointer){words[i], graph->pointers.count}))
            return REACH_NO_MEMORY;
        enum reach_status status = graph_add_pointer(graph, pointer, is_start);
        if (status != REACH_OK) return status;
    }
    return REACH_OK;
}

// Keeps only the pointers that hold their block better than any before them.
static enum reach_status add_root_words(struct scan *scan, uint32_t root, uint64_t address,
                                        const uint64_t *words, size_t count) {
    struct graph *graph = scan->walk.graph;
    for (size_t i = 0; i < count; i++) {
        uint32_t to = block_at(&graph->index, words[i], REACH_NONE);
        if (to == REACH_NONE || scan->root_holds[to] == HOLD_STRONG) continue;
        bool is_strong = words[i] == graph->input->blocks[to].address ||
                         heuristics_explain(&scan->heuristics, to, words[i]);
        bool is_number = graph->input->roots[root].has_constants && words[i] <= UINT32_MAX;
        if (!is_strong && (is_number || scan->root_holds[to] == HOLD_WEAK)) continue;
        scan->root_holds[to] = is_strong ? HOLD_STRONG : HOLD_WEAK;
        struct root_pointer pointer = {to, root, root_position(graph, root, address + i * WORD_SIZE),
                                       is_strong};
        if (!ARRAY_PUSH(&graph->root_pointers, pointer)) return REACH_NO_MEMORY;
    }
    return REACH_OK;
}

static enum reach_status add_words(struct walk *walk, const struct piece *piece) {
    size_t skipped = -piece->address % WORD_SIZE;
    if (piece->size < skipped + WORD_SIZE) return REACH_OK;
    const uint64_t *words = (const uint64_t *)(piece->bytes + skipped);
    size_t count = (piece->size - skipped) / WORD_SIZE;
    return piece->block == REACH_NONE
               ? add_root_words((struct scan *)walk, piece->root, piece->address + skipped, words, count)
               : add_block_words((struct scan *)walk, piece->block, piece->address + skipped, words, count);
}

static enum reach_status scan_blocks(struct scan *scan) {
    struct graph *graph = scan->walk.graph;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        enum reach_status status = walk_block(&scan->walk, i);
        uint32_t host = block_host(&graph->index, i);
        if (status == REACH_OK && host != REACH_NONE)
            status = graph_add_pointer(graph, (struct reach_pointer){i, host, REACH_NESTED}, true);
        if (status != REACH_OK) return status;
        graph->first_pointer[i + 1] = graph->pointers.count;
    }
    if (graph->index.hosts) ARRAY_SORT(&scan->heuristics.inner_vptrs, compare_addresses);
    for (size_t i = 0; i < scan->interiors.count; i++) {
        struct interior_pointer interior = scan->interiors.items[i];
        graph->is_strong.items[interior.index] =
            heuristics_explain(&scan->heuristics, graph->pointers.items[interior.index].to, interior.value);
    }
    return REACH_OK;
}

enum reach_status graph_find_pointers(struct graph *graph) {
    struct scan *scan = calloc(1, sizeof *scan);
    if (!scan) return REACH_NO_MEMORY;
    scan->walk.graph = graph;
    scan->walk.visit = add_words;
    scan->root_holds = array_allocate(graph->block_count, sizeof *scan->root_holds);
    bool is_ready = scan->root_holds && heuristics_init(&scan->heuristics, graph->input);
    enum reach_status status = is_ready ? scan_blocks(scan) : REACH_NO_MEMORY;
    if (status == REACH_OK) status = walk_roots(&scan->walk);
    heuristics_deinit(&scan->heuristics);
    free(scan->interiors.items);
    free(scan->root_holds);
    free(scan);
    return status;
}
