// Each of the analysis's hash maps has a direct-mapped cache in front of it. Remembering only the latest
// answer would take less memory, but its branch cannot be predicted.
#pragma once

#include "memq/analyses/loops/state.h"
#include "memq/recording/arena/write/private_region.h"

#define CACHES PRIVATE_REGION(struct caches, REGION_LOOP_CACHES)

enum { ACCESSOR_CACHE_SIZE = 1 << 16, FLOW_CACHE_SIZE = 1 << 17, DEPENDENCE_CACHE_SIZE = 1 << 18 };

struct caches {
    struct cached_flow {
        uint64_t key;
        uint64_t *bytes;
    } flows[FLOW_CACHE_SIZE];
    struct cached_accessor {
        uint64_t key;
        uint32_t id;
    } accessors[ACCESSOR_CACHE_SIZE];
    uint32_t dependences[DEPENDENCE_CACHE_SIZE];
};

// Never 0, which is the key of an empty entry.
hot_inline uint64_t cache_key(uint32_t near, uint32_t far) { return ~((uint64_t)far << 32 | near); }

// Keys with neighbouring `near` parts share a cache line.
hot_inline uint32_t cache_hash(uint32_t near, uint32_t far) { return near + far * 40503; }
