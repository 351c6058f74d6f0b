// A region of the arena's addresses that holds shadow memory which only the tool reads. The memory is private
// to the process, so Linux can give it huge pages, which spare most page faults and TLB misses.
#pragma once

#include "memq/recording/arena/arena.h"

enum { HUGE_PAGE = 2 << 20 };

#define PRIVATE_REGION(type, region) ((type *)((REGION_ADDRESS(region) / HUGE_PAGE + 1) * HUGE_PAGE))

// Each recorder that uses such a region defines this. It maps zeroed private memory, or does not return.
void arena_map_private(uint64_t address, uint64_t size);

// Makes the first `size` bytes usable. `*mapped` is how many already are.
static inline void private_region_grow(void *start, uint64_t *mapped, uint64_t size) {
    if (size <= *mapped) return;
    uint64_t more = round_up(max_u64(*mapped / 4, size - *mapped), HUGE_PAGE);
    arena_map_private((uint64_t)start + *mapped, more);
    *mapped += more;
}
