// How often each access site touched the objects of each allocation site.
//
// The counts are in a hash map behind a direct-mapped cache, so the common case has no loop and no branch
// that depends on how many sites an access site sees. A pair that leaves the cache waits in a short queue
// while its place in the map is fetched. Its count is the sum of all three.
#pragma once

#include "memq/recording/arena/map.h"

enum { PAIR_CACHE_SIZE = 1 << 16, PAIR_QUEUE_SIZE = 8, PAIR_SLOTS = PAIR_CACHE_SIZE + PAIR_QUEUE_SIZE };

struct pair {
    uint32_t access_site;  // 0 when vacant
    uint32_t site_id;
    uint64_t count;
};

struct pairs {
    struct map counts;        // by pair_key
    struct map kernel_bytes;  // likewise, for the access sites that have no one size
    uint64_t evictions;
    struct pair cache[PAIR_SLOTS] __attribute__((aligned(64)));  // and after it the queue
};

static inline uint64_t pair_key(uint32_t access_site, uint32_t site_id) {
    return (uint64_t)site_id << 32 | access_site;
}
static inline uint32_t pair_key_access_site(uint64_t key) { return key; }
static inline uint32_t pair_key_site(uint64_t key) { return key >> 32; }
