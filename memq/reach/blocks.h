// Finds the block at an address. Blocks may nest, as those of a pool do in the pool's own memory.
#pragma once

#include "memq/common/array.h"
#include "memq/reach/reach.h"

struct block_index {
    const struct reach_block *blocks;
    uint32_t count;
    uint64_t lowest;
    uint64_t extent;          // from `lowest` to the end of the highest block
    ARRAY(uint64_t) samples;  // of the addresses: few enough to stay in the processor's cache
    uint32_t *hosts;          // per block, the one that it lies in; NULL if none is nested
};

static inline uint64_t block_end(const struct reach_block *block) { return block->address + block->size; }

// False when memory runs out.
bool block_index_init(struct block_index *index, const struct reach_block *blocks, uint32_t count);
void block_index_deinit(struct block_index *index);

static inline uint32_t block_host(const struct block_index *index, uint32_t block) {
    return index->hosts ? index->hosts[block] : REACH_NONE;
}

// The last block that starts at or below `address`, which is at least `lowest`.
uint32_t block_below(const struct block_index *index, uint64_t address);

// The same, and quicker if it is close to `near`.
static inline uint32_t block_below_near(const struct block_index *index, uint64_t address, uint32_t near) {
    enum { SIDE = 4 };
    if (near < SIDE || (uint64_t)near + SIDE >= index->count) return block_below(index, address);
    const struct reach_block *first = &index->blocks[near - SIDE];
    if (address < first->address || address >= first[2 * SIDE].address) return block_below(index, address);
    return (const struct reach_block *)array_floor(first, 2 * SIDE, sizeof *first, address) - index->blocks;
}

// The innermost block that `address` points into, or REACH_NONE. `near` is a guess, or REACH_NONE.
static inline uint32_t block_at(const struct block_index *index, uint64_t address, uint32_t near) {
    if (address - index->lowest >= index->extent) return REACH_NONE;
    uint32_t block = block_below_near(index, address, near);
    if (address == index->blocks[block].address) return block;
    while (block != REACH_NONE && address >= block_end(&index->blocks[block]))
        block = block_host(index, block);
    return block;
}
