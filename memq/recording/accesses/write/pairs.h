// Counts accesses by pair.
#pragma once

#include "memq/recording/accesses/accesses.h"

void pairs_replace(struct pair *pair, uint32_t access_site, uint32_t site_id, uint64_t count);

hot_inline void pairs_add(uint32_t access_site, uint32_t site_id, uint64_t count) {
    // Neighbouring access sites that touch one site share a cache line.
    struct pair *pair = &PAIRS->cache[(access_site + site_id * 40503) % PAIR_CACHE_SIZE];
    if (likely(pair->access_site == access_site && pair->site_id == site_id))
        pair->count += count;
    else
        pairs_replace(pair, access_site, site_id, count);
}
