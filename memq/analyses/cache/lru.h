// A set-associative cache that allocates on every miss and evicts the least recently used line.
#pragma once

#include "memq/analyses/cache/geometry.h"

// Each set is an array of the addresses of its lines, the most recently used first and 0 for none. So an
// access that lies within a set's first line is a hit that changes nothing, and need not be reported.
struct lru {
    uint64_t *lines;
    uint64_t line_size, set_mask;
    unsigned ways;
    unsigned line_bits;
    unsigned set_bits;  // log2 of the distance between sets in `lines`, so that finding one is a shift
};

// Leaves `lines` for the caller to point at lru_bytes of zeros.
static inline struct lru lru_shaped(const struct cache_geometry *geometry) {
    return (struct lru){
        .line_size = geometry->line_size,
        .set_mask = geometry_sets(geometry) - 1,
        .ways = geometry->ways,
        .line_bits = floor_log2(geometry->line_size),
        .set_bits = floor_log2(2 * geometry->ways - 1),
    };
}

static inline size_t lru_bytes(const struct lru *cache) {
    return ((cache->set_mask + 1) << cache->set_bits) * sizeof *cache->lines;
}

hot_inline uint64_t *lru_set(const struct lru *cache, uint64_t address) {
    return cache->lines + ((address >> cache->line_bits & cache->set_mask) << cache->set_bits);
}

// One pass both searches the set and moves the line to its front.
hot_inline bool lru_misses_line(const struct lru *cache, uint64_t line) {
    uint64_t *way = lru_set(cache, line), *end = way + cache->ways, carried = line;
    do {
        uint64_t displaced = *way;
        *way = carried;
        if (displaced == line) return false;
        carried = displaced;
    } while (++way < end);
    return true;
}

// An access that spans lines uses them all, and is one miss if any is absent.
hot_inline bool lru_misses(const struct lru *cache, uint64_t address, uint64_t size) {
    uint64_t line = round_down(address, cache->line_size);
    uint64_t last = round_down(address + size - 1, cache->line_size);
    bool misses = lru_misses_line(cache, line);
    while (unlikely(line != last)) misses |= lru_misses_line(cache, line += cache->line_size);
    return misses;
}
