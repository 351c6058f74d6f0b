// The heap under --collect=errors: blocks lie a red zone apart, and freed ones wait in a quarantine.
//
// A freed block leaves a grave: a vacant slot that still has its id, site and size. A small block's is its
// own slot, and so lasts beyond the quarantine, until the memory is given out again.
#pragma once

#include "memq/analyses/errors/state.h"
#include "memq/recording/heap/objects.h"

// The quarantine keeps up to `capacity` bytes, red zones included.
void blocks_init(uint64_t red_zone, uint64_t capacity);

// As in heap.h. A realloc always moves, so that stale pointers show.
uint64_t blocks_allocate(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location);
uint64_t blocks_reallocate(struct object *block, uint64_t size, uint64_t alignment, uint32_t location);
void blocks_free(struct object *block, uint32_t location);

// The freed block that holds `address` or starts there; all zeros if there is none.
struct error_block blocks_freed_at(uint64_t address);

// The live or freed block that holds `address`, or else the nearest within a page.
struct error_block blocks_nearest(uint64_t address);
