// Finds the block that a bad address was probably meant for.
#pragma once

#include "memq/analyses/errors/state.h"
#include "memq/recording/heap/write/event.h"

// Remembers a pool block that has just ended, or forgets those that a new one covers.
void blocks_note_pool_change(const struct pool_change *change, uint32_t location);

// The freed block that holds `address` or starts there; all zeros if there is none.
struct error_block blocks_freed_at(uint64_t address);

// The live or freed block that holds `address`, or else the nearest within a page.
struct error_block blocks_nearest(uint64_t address);

// Memory that the program has described with VALGRIND_CREATE_BLOCK.
struct described_block {
    uint64_t address, size;
    const char *description;  // NULL once it is discarded
    uint32_t stack;
};

// Returns a handle for the second, which is false if that is not in use.
uint64_t blocks_describe(struct described_block block);
bool blocks_discard(uint64_t handle);

// Or NULL.
const struct described_block *blocks_described_near(uint64_t address);
