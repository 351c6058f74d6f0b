// Blocks whose memory the program's own allocators provide. They announce them through Valgrind's client
// requests, or the tool observes their functions.
//
// A pool is named by any address that the program chooses; MALLOCLIKE blocks belong to POOL_NONE. Blocks
// may nest. Requests that name no live block are ignored.
#ifndef MEMQ_PROFILE_POOLS_H
#define MEMQ_PROFILE_POOLS_H

#include "memq/profile/objects.h"
#include "memq/profile/ranges.h"

#define POOL_NONE UINT64_MAX
#define POOL_OBSERVED (1ULL << 63)  // This bit is in the name of each observed heap.

struct pools {
    struct map by_name;
    struct ranges freed;  // the memory of freed blocks, whose stale contents keep nothing alive
};

// What the tool has found out about allocator functions that it does not replace.
struct own_allocator {
    uint64_t header_size;        // that one of them puts before the blocks which it gets from malloc
    uint32_t observed_function;  // one whose blocks are recorded, or 0
    uint32_t unseen_function;    // one whose blocks are not
    bool reuses_addresses;       // with no quarantine, so that a dangling pointer can hide a leak
};

enum pool_flag {
    POOL_IS_ZEROED = 1 << 0,
    POOL_SPARES_NESTED = 1 << 1,  // The blocks in one of its blocks outlive that.
};

void pools_create(uint64_t pool, unsigned flags);
void pools_destroy(uint64_t pool);
void pools_rename(uint64_t pool, uint64_t new_pool);
bool pools_exists(uint64_t pool);

// Ends a pool, and gives its blocks to another.
void pools_merge(uint64_t pool, uint64_t into);

void pools_allocate(uint64_t pool, uint64_t address, uint64_t size, bool is_zeroed, uint32_t location);
void pools_free(uint64_t pool, uint64_t address);

// As a realloc: the block ends and another continues it.
void pools_move(uint64_t pool, uint64_t address, uint64_t new_address, uint64_t size, uint32_t location);

// Frees the pool's blocks outside [start, end), and cuts those that straddle its bounds.
void pools_trim(uint64_t pool, uint64_t start, uint64_t end, uint32_t location);

// An observed function returned a block, which continues `old` unless that is NULL. It is a heap block, or
// a pool block if it lies in another.
void pools_observe(uint64_t pool, struct object *old, uint64_t address, uint64_t size, bool is_zeroed,
                   uint32_t location);

// The observed block that starts at `address`, or NULL; and its end.
struct object *pools_observed_at(uint64_t address);
void pools_end(struct object *block);

// The program puts memory to another use.
void pools_reclaim(uint64_t start, uint64_t end);

// Frees all blocks in memory that is going away.
void pools_end_within(uint64_t start, uint64_t end);

#endif
