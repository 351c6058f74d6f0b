#include "memq/reach/walk.h"

enum {
    SMALLEST_PAGE = 4096,
    MAX_GAP = 8192,  // Copying a gap of this size between two blocks costs about as much as another read.
};

static uint64_t lesser(uint64_t a, uint64_t b) { return a < b ? a : b; }
static uint64_t word_floor(uint64_t address) { return address - address % WORD_SIZE; }

// How far a read at `address` may go to be of use to the rest of its source, and to the blocks after it.
static uint64_t read_limit(const struct reach_input *input, const struct piece *source, uint64_t address) {
    if (source->block == REACH_NONE)
        return input->roots[source->root].address + input->roots[source->root].size;
    const struct reach_block *block = &input->blocks[source->block],
                             *last = &input->blocks[input->block_count - 1];
    while (block < last && block_end(block) - address < BUFFER_SIZE &&
           block[1].address - block_end(block) <= MAX_GAP)
        block++;
    return block_end(block);
}

// Afterwards the buffer starts at `address`, and has at least a word.
static void refill(struct walk *walk, uint64_t address, uint64_t limit) {
    const struct reach_callbacks *callbacks = &walk->graph->input->callbacks;
    walk->buffer.start = address;
    walk->buffer.is_hole = true;
    if (callbacks->next_touched) {
        walk->buffer.end = word_floor(callbacks->next_touched(callbacks->context, address, limit));
        if (walk->buffer.end > address) return;
    }
    size_t wanted = lesser(limit - address, BUFFER_SIZE);
    size_t size = word_floor(callbacks->read(callbacks->context, address, walk->buffer.words, wanted));
    walk->buffer.is_hole = size == 0;
    walk->buffer.end = address + (size ? size : lesser(SMALLEST_PAGE - address % SMALLEST_PAGE, wanted));
    walk->graph->bytes_read += size;
}

static enum reach_status walk_span(struct walk *walk, struct piece piece, uint64_t start, uint64_t end) {
    enum reach_status status = REACH_OK;
    for (; status == REACH_OK && start < end; start = walk->buffer.end) {
        if (start < walk->buffer.start || start >= walk->buffer.end) {
            if (graph_is_cancelled(walk->graph)) return REACH_CANCELLED;
            uint64_t limit = read_limit(walk->graph->input, &piece, start);
            refill(walk, word_floor(start), word_floor(limit + WORD_SIZE - 1));
        }
        if (walk->buffer.is_hole) continue;
        piece.address = start;
        piece.bytes = (const char *)walk->buffer.words + (start - walk->buffer.start);
        piece.size = lesser(end, walk->buffer.end) - start;
        status = walk->visit(walk, &piece);
    }
    return status;
}

// Walks [start, end), but for the blocks from `first` on.
static enum reach_status walk_around_blocks(struct walk *walk, struct piece source, uint64_t start,
                                            uint64_t end, uint32_t first) {
    const struct block_index *index = &walk->graph->index;
    for (const struct reach_block *block = index->blocks + first;
         block < index->blocks + index->count && block->address < end; block++) {
        if (block->size == 0 || block_end(block) <= start) continue;
        enum reach_status status = walk_span(walk, source, start, block->address);
        if (status != REACH_OK) return status;
        start = block_end(block);
    }
    return walk_span(walk, source, start, end);
}

enum reach_status walk_block(struct walk *walk, uint32_t block) {
    const struct reach_block *own = &walk->graph->input->blocks[block];
    struct piece source = {.block = block, .root = REACH_NONE};
    return walk_around_blocks(walk, source, own->address, block_end(own), block + 1);
}

static enum reach_status walk_root(struct walk *walk, uint32_t id) {
    const struct reach_root *root = &walk->graph->input->roots[id];
    const struct block_index *index = &walk->graph->index;
    struct piece source = {REACH_NONE, id, 0, (const char *)root->words, root->size};
    if (root->words) return walk->visit(walk, &source);
    uint32_t first = root->address < index->lowest ? 0 : block_below(index, root->address);
    while (block_host(index, first) != REACH_NONE) first = block_host(index, first);
    return walk_around_blocks(walk, source, root->address, root->address + root->size, first);
}

enum reach_status walk_roots(struct walk *walk) {
    enum reach_status status = REACH_OK;
    for (uint32_t id = 0; status == REACH_OK && id < walk->graph->input->root_count; id++)
        status = walk_root(walk, id);
    return status;
}
