// The heap under --collect=errors: blocks lie a red zone apart, and freed ones wait in a quarantine. Both are
// inaccessible, and a new block is undefined.
//
// A freed block leaves a tombstone: a vacant slot that still has its id, site and size. A small block's is
// its own slot, and so lasts beyond the quarantine, until the memory is given out again.
#pragma once

#include "memq/analyses/errors/state.h"
#include "memq/recording/heap/objects.h"

void guarded_init(uint64_t red_zone);

// As in heap.h. A realloc moves its block as far as move_budget.h allows, so that stale pointers show.
uint64_t guarded_allocate(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location);
uint64_t guarded_reallocate(struct object *block, uint64_t size, uint64_t alignment, uint32_t location);
void guarded_free(struct object *block, uint32_t location);

// Of a live block or a tombstone; all zeros for NULL.
struct error_block error_block_of(const struct object *slot);

// The block, live or freed, in whose memory `address` lies; all zeros if there is none.
struct error_block guarded_block_around(uint64_t address);
