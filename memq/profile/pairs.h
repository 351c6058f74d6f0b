// How often each point touched the objects of each origin.
//
// The counts are in a hash map behind a direct-mapped cache, so the common case has no loop and no branch
// that depends on how many origins a point sees. A pair's count is the sum of both.
#ifndef MEMQ_PROFILE_PAIRS_H
#define MEMQ_PROFILE_PAIRS_H

#include "memq/profile/map.h"

enum { PAIR_CACHE_SIZE = 1 << 16 };

struct pair {
    uint32_t point;  // 0 when vacant
    uint32_t origin;
    uint64_t count;
};

struct pairs {
    struct map counts;        // by pair_key
    struct map kernel_bytes;  // likewise, for the points that have no one size
    struct pair cache[PAIR_CACHE_SIZE] __attribute__((aligned(64)));
};

static inline uint64_t pair_key(uint32_t point, uint32_t origin) { return (uint64_t)origin << 32 | point; }
static inline uint32_t pair_key_point(uint64_t key) { return key; }
static inline uint32_t pair_key_origin(uint64_t key) { return key >> 32; }

// Neighbouring points that touch one origin share a cache line.
hot_inline struct pair *pairs_cached(struct pairs *pairs, uint32_t point, uint32_t origin) {
    return &pairs->cache[(point + origin * 40503) % PAIR_CACHE_SIZE];
}

void pairs_replace(struct pair *pair, uint32_t point, uint32_t origin, uint64_t count);

hot_inline void pairs_add(struct pairs *pairs, uint32_t point, uint32_t origin, uint64_t count) {
    struct pair *pair = pairs_cached(pairs, point, origin);
    if (likely(pair->point == point && pair->origin == origin))
        pair->count += count;
    else
        pairs_replace(pair, point, origin, count);
}

#endif
