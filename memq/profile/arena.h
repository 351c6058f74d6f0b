// The arena: all the memory that the tool records in, shared with the server.
//
// It is a set of regions at fixed addresses, so that both processes follow the same raw pointers and the
// hot paths need no base register. Most regions are one array that only grows; an index into it is an id,
// and element 0 is left zero to mean "none". Regions are backed by extents of one file, mapped as needed,
// so that the arena takes little more address space than it uses.
#ifndef MEMQ_PROFILE_ARENA_H
#define MEMQ_PROFILE_ARENA_H

#include "memq/profile/basics.h"

enum region {
    REGION_ARENA,    // struct arena
    REGION_PROFILE,  // struct profile
    REGION_POOL,     // arena_allocate
    REGION_MODULES,
    REGION_FUNCTIONS,
    REGION_BLOCKS,
    REGION_EXECUTIONS,
    REGION_CARDS,
    REGION_LENGTHS,
    REGION_POINTS,
    REGION_WINDOWS,
    REGION_WINDOW_LINKS,
    REGION_LOCATIONS,
    REGION_EDGES,
    REGION_STACKS,
    REGION_PATHS,
    REGION_SITES,
    REGION_OBJECTS,
    REGION_OBJECT_TAGS,
    REGION_FIRST_WINDOWS,
    REGION_RECENT,
    REGION_DIRECTORY,
    REGION_CHUNKS,
    REGION_SLABS,
    REGION_STACK_WRITES,
    REGION_THREADS,
    REGION_PHASES,
    REGION_TIMELINE,
    REGION_CACHE_PROBES,
    REGION_HOMES,
    REGION_TOUCHES,
    REGION_FLOWS,
    REGION_THREAD_FLOWS,
    REGION_FLOW_GLOBALS,
    REGION_FLOW_DIRECTORY,
    REGION_FLOW_CHUNKS,
    REGION_FLOW_SHADOW,  // see private_region.h
    REGION_PASTS,
    REGION_ACTORS,
    REGION_SHARED_LINES,
    REGION_SHARERS,
    REGION_WATCH,
    REGION_VISITS,
    REGION_VISIT_COUNTS,
    REGION_LOOPS_STATE,
    REGION_LOOPS,
    REGION_LOOP_NODES,
    REGION_LOOP_TAPS,
    REGION_LOOP_COURSES,
    REGION_LOOP_ACTORS,
    REGION_LOOP_DEPENDENCES,
    REGION_LOOP_FLOWS,
    REGION_LOOP_BOOKS,
    REGION_LOOP_TRACES,  // see private_region.h
    REGION_COUNT,
};

// Beyond Valgrind's own range, where Linux maps nothing unasked, and clear of AddressSanitizer's shadow.
#define ARENA_BASE 0x2d4000000000
#define REGION_SPAN (1ULL << 38)

// Regions start at different cache sets, or the first and hottest element of each would fight for one.
#define REGION_ADDRESS(region) (ARENA_BASE + (region) * (REGION_SPAN + 0x5000))
#define REGION(type, region) ((type *)REGION_ADDRESS(region))
#define REGION_LENGTH(type, region) ((uint32_t)(ARENA->used[region] / sizeof(type)))
#define ARENA REGION(struct arena, REGION_ARENA)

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

// Supplied by the program that records: maps zeroed memory for `extent`, or does not return.
void arena_host_map(const struct extent *extent);

void arena_init(void);

// Adds `size` zero bytes to a region and returns their address.
void *arena_extend(enum region region, uint64_t size);

// Adds a copy of `element`, whole or not at all, and returns its index.
uint32_t arena_append(enum region region, const void *element, size_t size);

// Zeroed memory of any size, to be released with the same size.
void *arena_allocate(size_t size);
void arena_release(void *memory, size_t size);

// A lasting copy of `length` bytes of text, with a terminator.
const char *arena_text(const char *text, size_t length);

#endif
