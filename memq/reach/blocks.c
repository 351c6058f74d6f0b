#include "memq/reach/blocks.h"

enum { SAMPLE_STEP = 32, BLOCKS_PER_CACHE_LINE = 4 };

static bool find_hosts(struct block_index *index) {
    const struct reach_block *blocks = index->blocks;
    if (!(index->hosts = array_allocate(index->count, sizeof *index->hosts))) return false;
    for (uint32_t block = 0, host = REACH_NONE; block < index->count; host = block++) {
        while (host != REACH_NONE && blocks[block].address >= block_end(&blocks[host]))
            host = index->hosts[host];
        index->hosts[block] = host;
    }
    return true;
}

bool block_index_init(struct block_index *index, const struct reach_block *blocks, uint32_t count) {
    *index = (struct block_index){.blocks = blocks, .count = count, .lowest = blocks[0].address};
    bool has_nested = false;
    for (uint32_t i = 0; i < count; i++) {
        if (i % SAMPLE_STEP == 0 && !ARRAY_PUSH(&index->samples, blocks[i].address)) return false;
        has_nested |= i && blocks[i].address < block_end(&blocks[i - 1]);
        uint64_t extent = block_end(&blocks[i]) + (blocks[i].size == 0) - index->lowest;
        if (extent > index->extent) index->extent = extent;
    }
    return !has_nested || find_hosts(index);
}

void block_index_deinit(struct block_index *index) {
    free(index->samples.items);
    free(index->hosts);
}

uint32_t block_below(const struct block_index *index, uint64_t address) {
    const struct reach_block *blocks = index->blocks;
    size_t first = (ARRAY_FLOOR(&index->samples, address) - index->samples.items) * SAMPLE_STEP;
    size_t count = index->count - first;
    if (count > SAMPLE_STEP) count = SAMPLE_STEP;
    // The search would wait for these one after another.
    for (size_t i = 0; i < count; i += BLOCKS_PER_CACHE_LINE) __builtin_prefetch(&blocks[first + i]);
    return (const struct reach_block *)array_floor(blocks + first, count, sizeof *blocks, address) - blocks;
}
