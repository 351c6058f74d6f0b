// Counts accesses by pair.
#pragma once

#include "memq/recording/accesses/accesses.h"

void pairs_replace(struct pair *pair, uint32_t point, uint32_t origin, uint64_t count);

hot_inline void pairs_add(uint32_t point, uint32_t origin, uint64_t count) {
    // Neighbouring points that touch one origin share a cache line.
    struct pair *pair = &PAIRS->cache[(point + origin * 40503) % PAIR_CACHE_SIZE];
    if (likely(pair->point == point && pair->origin == origin))
        pair->count += count;
    else
        pairs_replace(pair, point, origin, count);
}
