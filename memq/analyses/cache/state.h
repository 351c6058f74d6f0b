// What --collect=cache keeps in the arena: the caches' shapes and the misses. What the caches hold is of
// no use to the server, and stays in the tool's own memory.
#pragma once

#include "memq/analyses/cache/geometry.h"
#include "memq/recording/arena/map.h"
#include "memq/recording/run/run.h"

enum { REGION_CACHE_PROBES = FIRST_REGION_OF(cache) };

#define CACHE ANALYSIS_STATE(cache)
#define CACHE_PROBES REGION(struct cache_probe, REGION_CACHE_PROBES)
#define CACHE_PROBE_COUNT REGION_LENGTH(struct cache_probe, REGION_CACHE_PROBES)

// An instruction that branches, or that is the first of its superblock in some cache line.
struct cache_probe {
    uint64_t branches, mispredicts;
    uint64_t address;
    uint32_t bb;
    uint32_t instruction;  // its index in the block
    uint64_t i1_misses, ll_misses;
};

struct cache_state {
    struct cache_geometry geometries[CACHE_LEVELS];
    struct map probes;                // by their instruction's index in LENGTHS, plus one
    struct map d1_misses, ll_misses;  // of data, by pair_key
};
