// The analysis's shadow memory: the state of each byte, and who uses each cache line. That is five bytes per
// byte, made in chunks as the program touches its memory. The server reads only the lines.
#pragma once

#include "memq/analyses/flow/state.h"
#include "memq/recording/arena/write/private_region.h"
#include "memq/recording/shadow/shadow.h"

#define FLOW_DIRECTORY REGION(uint32_t, REGION_FLOW_DIRECTORY)
#define FLOW_LINES REGION(struct cache_line, REGION_FLOW_CHUNKS)
#define FLOW_SHADOW PRIVATE_REGION(uint32_t, REGION_FLOW_SHADOW)

// The shadow of an address. The states go on to the end of its line.
struct flow_shadow {
    uint32_t *states;
    struct cache_line *line;
};

hot_inline struct flow_shadow flow_shadow_in(uint32_t chunk, uint64_t address) {
    uint64_t index = (uint64_t)chunk * CHUNK_SPAN + address % CHUNK_SPAN;
    return (struct flow_shadow){&FLOW_SHADOW[index], &FLOW_LINES[index / CACHE_LINE]};
}

// How many of `size` bytes at `address` lie in its line.
hot_inline unsigned line_part(uint64_t address, uint64_t size) {
    return min_u64(size, CACHE_LINE - address % CACHE_LINE);
}

// The bits of some bytes, at least one, within their line.
hot_inline uint64_t line_mask(uint64_t address, unsigned size) {
    return UINT64_MAX >> (CACHE_LINE - size) % CACHE_LINE << address % CACHE_LINE;
}

// From now on, the shadow follows the program's blocks and mappings.
void flow_shadow_init(void);

// No byte has a producer any longer. What is known of the lines stays.
void flow_shadow_forget_writers(void);

// The shadow of an address, made if need be. A line that had no thread gets the running one.
struct flow_shadow flow_shadow_own(uint64_t address);
