// Blocks whose memory the program's own allocators provide. They announce them through Valgrind's client
// requests, or the recorder observes their functions.
//
// A pool is named by any address that the program chooses; MALLOCLIKE blocks belong to POOL_NONE. Blocks
// may nest. Requests that name no live block are ignored.
#pragma once

#include "memq/recording/heap/write/event.h"

#define POOL_NONE UINT64_MAX
#define POOL_OBSERVED (1ULL << 63)  // This bit is in the name of each observed heap.

// The name of a pool of an allocator that --pool-fn declares, which the program knows by `value`.
#define POOL_DECLARED (1ULL << 62)
static inline uint64_t pools_declared(uint64_t value) { return POOL_DECLARED | value % POOL_DECLARED; }
static inline bool pools_is_declared(uint64_t pool) { return pool / POOL_DECLARED == 1; }

enum pool_flag {
    POOL_IS_ZEROED = 1 << 0,
    POOL_SPARES_NESTED = 1 << 1,  // Blocks that requests announced in one of its blocks outlive that.
};

void pools_create(uint64_t pool, unsigned flags);
void pools_destroy(struct heap_event event, uint64_t pool);
void pools_rename(struct heap_event event, uint64_t pool, uint64_t new_pool);
bool pools_exists(uint64_t pool);

// The live block of `pool` that starts at `address`, or NULL.
struct object *pools_find_block(uint64_t pool, uint64_t address);

uint64_t pools_name_of(struct object *block);

// Ends a pool, and gives its blocks to another.
void pools_merge(struct heap_event event, uint64_t pool, uint64_t into);

void pools_allocate(struct heap_event event, uint64_t pool, uint64_t address, uint64_t size, bool is_zeroed);
void pools_free(struct heap_event event, uint64_t pool, uint64_t address);

// As a realloc: the block ends and another continues it.
void pools_move(struct heap_event event, uint64_t pool, uint64_t address, uint64_t new_address,
                uint64_t size);

// Frees the pool's blocks outside [start, end), and cuts those that straddle its bounds.
void pools_trim(struct heap_event event, uint64_t pool, uint64_t start, uint64_t end);

// An observed function returned a block, which continues `old` unless that is NULL. It is a heap block, or
// a pool block if it lies in another.
void pools_observe(struct heap_event event, uint64_t pool, struct object *old, uint64_t address,
                   uint64_t size, bool is_zeroed);

// The observed block that starts at `address`, or NULL; and its end.
struct object *pools_observed_at(uint64_t address);
void pools_end(struct heap_event event, struct object *block);

// The program puts memory to another use.
void pools_reclaim(uint64_t start, uint64_t end);

// Frees all blocks in memory that is going away.
void pools_end_within(struct heap_event event, uint64_t start, uint64_t end);
