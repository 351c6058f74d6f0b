// How often each point touched the objects of each origin.
//
// The counts are in a hash map behind a direct-mapped cache, so the common case has no loop and no branch
// that depends on how many origins a point sees. A pair's count is the sum of both.
#pragma once

#include "memq/recording/arena/map.h"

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
