// Finds the disguised pointers to blocks that look lost: words with a tag in their top bits, and those that
// lie unaligned in a packed structure. Other data can look like either, so they are never strong.
#include "memq/arch/arch.h"
#include "memq/reach/walk.h"

#define ADDRESS_MASK (USER_ADDRESS_LIMIT - 1)

// A 32-bit number can point anywhere into a large block that lies low.
enum { MAX_LOW_OFFSET = 32 };

struct search {
    struct walk walk;
    const struct reach_verdict *verdicts;
    uint64_t lowest, extent;  // of the lost blocks
    bool *is_in_root;         // per block: one such pointer was found there
    // The last bytes of the piece before, the latest in the top byte.
    uint64_t recent, recent_start, recent_end;
    uint32_t recent_block;
};

static bool is_lost(const struct reach_verdict *verdict) { return verdict->kind <= REACH_INDIRECT; }

// Nothing but a pointer looks like a high address. A low one is also what a small number gives that is read a
// few bytes too early, with the top bytes of the number before it: all zeros or all ones. The heap therefore
// starts no block at an address that ends so.
static bool is_plausible(const struct reach_block *block, uint64_t address, uint64_t pointer) {
    if (pointer > UINT32_MAX) return true;
    uint64_t early_bits = (1ULL << -address % sizeof(uint32_t) * 8) - 1, early = pointer & early_bits;
    return pointer - block->address < MAX_LOW_OFFSET && (!early_bits || (early != 0 && early != early_bits));
}

static enum reach_status add(struct search *search, const struct piece *piece, uint64_t address,
                             uint64_t pointer) {
    struct graph *graph = search->walk.graph;
    uint32_t to = block_at(&graph->index, pointer, REACH_NONE);
    if (to == REACH_NONE || !is_lost(&search->verdicts[to]) ||
        !is_plausible(&graph->input->blocks[to], address, pointer))
        return REACH_OK;
    if (piece->block != REACH_NONE) {
        uint64_t offset = address - graph->input->blocks[piece->block].address;
        if (!word_is_written(graph->input, piece->block, offset)) return REACH_OK;
        return graph_add_pointer(graph, (struct reach_pointer){piece->block, to, offset}, false);
    }
    if (search->is_in_root[to]) return REACH_OK;
    search->is_in_root[to] = true;
    struct root_pointer found = {to, piece->root, root_position(graph, piece->root, address), false};
    return ARRAY_PUSH(&graph->root_pointers, found) ? REACH_OK : REACH_NO_MEMORY;
}

static enum reach_status visit(struct walk *walk, const struct piece *piece) {
    struct search *search = (struct search *)walk;
    if (piece->address != search->recent_end || piece->block != search->recent_block)
        search->recent_start = piece->address;
    uint64_t word = search->recent, lowest = search->lowest, extent = search->extent;
    for (size_t i = 0; i < piece->size; i++) {
        word = word >> 8 | (uint64_t)(uint8_t)piece->bytes[i] << 56;
        if ((word & ADDRESS_MASK) - lowest >= extent) continue;
        uint64_t end = piece->address + i + 1;
        bool is_tagged = word > ADDRESS_MASK, is_aligned = end % WORD_SIZE == 0;
        if (is_tagged != is_aligned || end - search->recent_start < WORD_SIZE) continue;
        enum reach_status status = add(search, piece, end - WORD_SIZE, word & ADDRESS_MASK);
        if (status != REACH_OK) return status;
    }
    search->recent = word;
    search->recent_end = piece->address + piece->size;
    search->recent_block = piece->block;
    return REACH_OK;
}

// Each block's new pointers join its earlier ones, of which there were `old_count` in all.
static bool regroup(struct graph *graph, uint32_t old_count) {
    uint32_t new_count = graph->pointers.count - old_count;
    struct reach_pointer *added = calloc(new_count, sizeof *added), *pointers = graph->pointers.items;
    if (!added) return false;
    memcpy(added, pointers + old_count, new_count * sizeof *added);
    for (uint32_t block = graph->block_count; new_count; block--) {
        graph->first_pointer[block] = old_count + new_count;
        for (; new_count && added[new_count - 1].from == block - 1; new_count--) {
            pointers[old_count + new_count - 1] = added[new_count - 1];
            graph->is_strong.items[old_count + new_count - 1] = false;
        }
        for (; old_count > graph->first_pointer[block - 1]; old_count--) {
            pointers[old_count + new_count - 1] = pointers[old_count - 1];
            graph->is_strong.items[old_count + new_count - 1] = graph->is_strong.items[old_count - 1];
        }
    }
    free(added);
    return true;
}

static enum reach_status search_all(struct search *search) {
    struct graph *graph = search->walk.graph;
    uint32_t old_count = graph->pointers.count;
    enum reach_status status = walk_roots(&search->walk);
    for (uint32_t block = 0; status == REACH_OK && block < graph->block_count; block++)
        status = walk_block(&search->walk, block);
    if (status != REACH_OK || graph->pointers.count == old_count) return status;
    return regroup(graph, old_count) ? REACH_OK : REACH_NO_MEMORY;
}

enum reach_status graph_find_disguised_pointers(struct graph *graph, const struct reach_verdict *verdicts) {
    uint64_t lowest = 0, end = 0;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        if (!is_lost(&verdicts[i])) continue;
        const struct reach_block *block = &graph->input->blocks[i];
        if (!end) lowest = block->address;
        if (block_end(block) >= end) end = block_end(block) + 1;
    }
    if (!end) return REACH_OK;
    struct search *search = calloc(1, sizeof *search);
    if (!search) return REACH_NO_MEMORY;
    search->walk.graph = graph;
    search->walk.visit = visit;
    search->verdicts = verdicts;
    search->lowest = lowest;
    search->extent = end - lowest;
    search->is_in_root = calloc(graph->block_count, sizeof *search->is_in_root);
    enum reach_status status = search->is_in_root ? search_all(search) : REACH_NO_MEMORY;
    free(search->is_in_root);
    free(search);
    return status;
}
