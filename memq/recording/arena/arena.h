// The arena: all the memory that a recorder writes, shared with the server.
//
// It is a set of regions at fixed addresses, so that both processes follow the same raw pointers and the
// hot paths need no base register. Most regions are one array that only grows; an index into it is an id,
// and element 0 is left zero to mean "none". Regions are backed by extents of one file, mapped as needed,
// so that the arena takes little more address space than it uses.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/recording/arena/regions.h"

// Beyond Valgrind's own range, where Linux maps nothing unasked, and clear of AddressSanitizer's shadow.
#define ARENA_BASE 0x2d4000000000
#define REGION_SPAN (1ULL << 37)

// Regions start at different cache sets, or the first and hottest element of each would fight for one.
#define REGION_ADDRESS(region) (ARENA_BASE + (region) * (REGION_SPAN + 0x5000))
#define REGION(type, region) ((type *)REGION_ADDRESS(region))
#define REGION_LENGTH(type, region) ((uint32_t)(ARENA->used[region] / sizeof(type)))
#define ARENA REGION(struct arena, REGION_ARENA)

// A module keeps all its state that is no array in one struct, its root. Roots too start at different cache
// sets.
#define ROOT_OFFSET(region) ((region) % 16 * 256)
#define ROOT(type, region) ((type *)(REGION_ADDRESS(region) + ROOT_OFFSET(region)))

enum { ARENA_PAGE = 4096, ARENA_MAX_EXTENTS = 2000, ARENA_HEADER_SIZE = 16 * ARENA_PAGE };

struct extent {
    uint64_t address;
    uint64_t file_offset;
    uint64_t size;
};

struct arena {
    uint64_t used[REGION_COUNT];
    uint64_t mapped[REGION_COUNT];
    void *free_lists[64];  // of the pool, by log2 of the size
    uint64_t file_size;
    uint32_t extent_count;
    struct extent extents[ARENA_MAX_EXTENTS];  // the first is this header
};
