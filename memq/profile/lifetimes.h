// Counts a site's freed objects by the magnitudes of their size and lifetime.
#ifndef MEMQ_PROFILE_LIFETIMES_H
#define MEMQ_PROFILE_LIFETIMES_H

#include "memq/profile/map.h"

// A cell's key is its smallest lifetime, a power of ten, above the number of bits in its sizes.
enum { LIFETIME_SIZE_BITS = 6 };

struct lifetimes {
    struct map cells;
    // Successive objects are mostly alike.
    uint64_t latest_key, *latest_count;
};

static inline uint64_t lifetime_cell_size(uint64_t key) {
    return (1ULL << key % (1 << LIFETIME_SIZE_BITS)) / 2;
}
static inline uint64_t lifetime_cell_lifetime(uint64_t key) { return key >> LIFETIME_SIZE_BITS; }

hot_inline void lifetimes_add(struct lifetimes *lifetimes, uint64_t size, uint64_t lifetime) {
    uint64_t power = lifetime_cell_lifetime(lifetimes->latest_key);
    if (lifetime < power || lifetime >= 10 * power)
        for (power = 1; 10 * power <= lifetime;) power *= 10;
    uint64_t key = power << LIFETIME_SIZE_BITS | floor_log2(2 * size + 1);
    if (key != lifetimes->latest_key) {
        lifetimes->latest_count = map_at(&lifetimes->cells, key);
        lifetimes->latest_key = key;
    }
    ++*lifetimes->latest_count;
}

#endif
