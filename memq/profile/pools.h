// Blocks that the program's own allocators announce through Valgrind's client requests.
//
// A pool is named by any address that the program chooses; MALLOCLIKE blocks belong to POOL_NONE. Blocks
// may nest. Requests that name no live block are ignored.
#ifndef MEMQ_PROFILE_POOLS_H
#define MEMQ_PROFILE_POOLS_H

#include "memq/profile/objects.h"

#define POOL_NONE UINT64_MAX

void pools_create(uint64_t pool, bool is_zeroed);
void pools_destroy(uint64_t pool);
void pools_rename(uint64_t pool, uint64_t new_pool);
bool pools_exists(uint64_t pool);

void pools_allocate(uint64_t pool, uint64_t address, uint64_t size, bool is_zeroed, uint32_t location);
void pools_free(uint64_t pool, uint64_t address);

// As a realloc: the block ends and another continues it.
void pools_move(uint64_t pool, uint64_t address, uint64_t new_address, uint64_t size, uint32_t location);

// Frees the pool's blocks outside [start, end), and cuts those that straddle its bounds.
void pools_trim(uint64_t pool, uint64_t start, uint64_t end, uint32_t location);

// Frees all blocks in memory that is going away.
void pools_end_within(uint64_t start, uint64_t end);

#endif
