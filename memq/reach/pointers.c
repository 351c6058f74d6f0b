// Finds the pointers: first those in blocks, in order of address, and then those in roots.
#include "memq/reach/heuristics.h"
#include "memq/reach/window.h"

// Copying a gap of this size between two blocks costs about as much as another read.
enum { MAX_GAP = 8192 };

// Every so many blocks' addresses form an index that stays in the processor's cache.
enum { INDEX_STEP = 32, BLOCKS_PER_CACHE_LINE = 4 };

enum root_hold { HOLD_NONE, HOLD_WEAK, HOLD_STRONG };

struct interior_pointer {
    uint64_t value;
    uint32_t index;
};

struct scan {
    struct graph *graph;
    const struct reach_input *input;
    uint64_t lowest;
    uint64_t extent;  // from `lowest` to the end of the last block
    ARRAY(uint64_t) index;
    uint8_t *root_holds;                       // per block, an enum root_hold
    ARRAY(struct interior_pointer) interiors;  // judged once every block has been seen
    struct heuristics heuristics;
    struct window window;
};

// What is being scanned: a block, or else a root.
struct source {
    uint32_t block;
    uint32_t root;
};

static uint64_t word_floor(uint64_t address) { return address - address % WORD_SIZE; }
static uint64_t end_of(const struct reach_block *block) { return block->address + block->size; }

// The last block that starts at or below `address`, which is at least `lowest`.
static uint32_t block_below(const struct scan *scan, uint64_t address) {
    const struct reach_block *blocks = scan->input->blocks;
    size_t first = (ARRAY_FLOOR(&scan->index, address) - scan->index.items) * INDEX_STEP;
    size_t count = scan->input->block_count - first;
    if (count > INDEX_STEP) count = INDEX_STEP;
    // The search would wait for these one after another.
    for (size_t i = 0; i < count; i += BLOCKS_PER_CACHE_LINE) __builtin_prefetch(&blocks[first + i]);
    return (const struct reach_block *)array_floor(blocks + first, count, sizeof *blocks, address) - blocks;
}

static uint32_t target_of(const struct scan *scan, uint64_t word) {
    if (word - scan->lowest >= scan->extent) return REACH_NONE;
    uint32_t target = block_below(scan, word);
    const struct reach_block *block = &scan->input->blocks[target];
    return word == block->address || word < end_of(block) ? target : REACH_NONE;
}

static enum reach_status add_block_words(struct scan *scan, uint32_t from, uint64_t address,
                                         const uint64_t *words, size_t count) {
    struct graph *graph = scan->graph;
    const struct reach_block *blocks = scan->input->blocks;
    if (!heuristics_note_words(&scan->heuristics, from, address, words, count)) return REACH_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        struct reach_pointer pointer = {from, target_of(scan, words[i]),
                                        address + i * WORD_SIZE - blocks[from].address};
        if (pointer.to == REACH_NONE || !word_is_written(scan->input, from, pointer.byte_offset)) continue;
        if (graph->pointers.count == MAX_GRAPH_SIZE) return REACH_TOO_LARGE;
        bool is_start = words[i] == blocks[pointer.to].address;
        if (!is_start &&
            !ARRAY_PUSH(&scan->interiors, (struct interior_pointer){words[i], graph->pointers.count}))
            return REACH_NO_MEMORY;
        if (!ARRAY_PUSH(&graph->pointers, pointer) || !ARRAY_PUSH(&graph->is_strong, is_start))
            return REACH_NO_MEMORY;
    }
    return REACH_OK;
}

// Keeps only the pointers that hold their block better than any before them.
static enum reach_status add_root_words(struct scan *scan, uint32_t root, uint64_t position,
                                        size_t position_step, const uint64_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t to = target_of(scan, words[i]);
        if (to == REACH_NONE || scan->root_holds[to] == HOLD_STRONG) continue;
        bool is_strong = words[i] == scan->input->blocks[to].address ||
                         heuristics_explain(&scan->heuristics, to, words[i]);
        if (!is_strong && scan->root_holds[to] == HOLD_WEAK) continue;
        scan->root_holds[to] = is_strong ? HOLD_STRONG : HOLD_WEAK;
        struct root_pointer pointer = {to, root, position + i * position_step, is_strong};
        if (!ARRAY_PUSH(&scan->graph->root_pointers, pointer)) return REACH_NO_MEMORY;
    }
    return REACH_OK;
}

// How far a read at `address` may go to be of use to the rest of its source, and to the blocks after it.
static uint64_t read_limit(const struct scan *scan, struct source source, uint64_t address) {
    if (source.block == REACH_NONE) {
        const struct reach_root *root = &scan->input->roots[source.root];
        return word_floor(root->address + root->size);
    }
    const struct reach_block *block = &scan->input->blocks[source.block];
    const struct reach_block *last = &scan->input->blocks[scan->input->block_count - 1];
    while (block < last && end_of(block) - address < WINDOW_SIZE &&
           block[1].address - end_of(block) <= MAX_GAP)
        block++;
    return word_floor(end_of(block));
}

static enum reach_status scan_memory(struct scan *scan, struct source source, uint64_t start, uint64_t end) {
    struct window *window = &scan->window;
    end = word_floor(end);
    if (start >= end) return REACH_OK;
    for (uint64_t address = word_floor(start + WORD_SIZE - 1); address < end; address = window->end) {
        if (!window_holds(window, address)) {
            if (graph_is_cancelled(scan->graph)) return REACH_CANCELLED;
            uint64_t limit = read_limit(scan, source, address);
            scan->graph->bytes_read += window_move(window, &scan->input->callbacks, address, limit);
        }
        if (window->is_hole) continue;
        const uint64_t *words = window->words + (address - window->start) / WORD_SIZE;
        size_t count = ((end < window->end ? end : window->end) - address) / WORD_SIZE;
        enum reach_status status = source.block == REACH_NONE
                                       ? add_root_words(scan, source.root, address, WORD_SIZE, words, count)
                                       : add_block_words(scan, source.block, address, words, count);
        if (status != REACH_OK) return status;
    }
    return REACH_OK;
}

static enum reach_status scan_blocks(struct scan *scan) {
    struct graph *graph = scan->graph;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const struct reach_block *block = &scan->input->blocks[i];
        enum reach_status status =
            scan_memory(scan, (struct source){i, REACH_NONE}, block->address, end_of(block));
        if (status != REACH_OK) return status;
        graph->first_pointer[i + 1] = graph->pointers.count;
    }
    for (size_t i = 0; i < scan->interiors.count; i++) {
        struct interior_pointer interior = scan->interiors.items[i];
        graph->is_strong.items[interior.index] =
            heuristics_explain(&scan->heuristics, graph->pointers.items[interior.index].to, interior.value);
    }
    return REACH_OK;
}

static enum reach_status scan_root(struct scan *scan, uint32_t index) {
    const struct reach_root *root = &scan->input->roots[index];
    if (root->words) return add_root_words(scan, index, 0, 1, root->words, root->size / WORD_SIZE);

    struct source source = {REACH_NONE, index};
    uint64_t start = root->address, end = root->address + root->size;
    const struct reach_block *blocks = scan->input->blocks;
    for (uint32_t i = start < scan->lowest ? 0 : block_below(scan, start);
         i < scan->graph->block_count && blocks[i].address < end; i++) {
        if (blocks[i].size == 0) continue;
        enum reach_status status = scan_memory(scan, source, start, blocks[i].address);
        if (status != REACH_OK) return status;
        if (end_of(&blocks[i]) > start) start = end_of(&blocks[i]);
    }
    return scan_memory(scan, source, start, end);
}

static bool prepare(struct scan *scan, struct graph *graph) {
    const struct reach_input *input = graph->input;
    const struct reach_block *last = &input->blocks[input->block_count - 1];
    scan->graph = graph;
    scan->input = input;
    scan->lowest = input->blocks[0].address;
    scan->extent = end_of(last) + (last->size == 0) - scan->lowest;
    scan->root_holds = array_allocate(input->block_count, sizeof *scan->root_holds);
    graph->first_pointer = array_allocate(input->block_count + 1, sizeof *graph->first_pointer);
    for (size_t i = 0; i < input->block_count; i += INDEX_STEP)
        if (!ARRAY_PUSH(&scan->index, input->blocks[i].address)) return false;
    return scan->root_holds && graph->first_pointer && heuristics_init(&scan->heuristics, input);
}

enum reach_status graph_find_pointers(struct graph *graph) {
    struct scan *scan = calloc(1, sizeof *scan);
    if (!scan) return REACH_NO_MEMORY;
    enum reach_status status = prepare(scan, graph) ? scan_blocks(scan) : REACH_NO_MEMORY;
    for (uint32_t i = 0; status == REACH_OK && i < graph->input->root_count; i++) status = scan_root(scan, i);
    heuristics_deinit(&scan->heuristics);
    free(scan->interiors.items);
    free(scan->root_holds);
    free(scan->index.items);
    free(scan);
    return status;
}
