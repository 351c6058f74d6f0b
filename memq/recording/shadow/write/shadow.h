// Changes the shadow: the states of bytes, and the slots that it caches.
#pragma once

#include "memq/recording/shadow/shadow.h"
#include "memq/recording/shadow/stack_writes.h"

void shadow_init(void);

// The cell for `address`, in a chunk that no other address shares.
struct cell *shadow_own_cell(uint64_t address);

// Caches `slot` for the granules that start in [start, end), which lies in one chunk.
void shadow_bind(uint64_t start, uint64_t end, uint32_t slot);

// Caches `slot` for the whole chunk of `address` at no cost in memory, if it has no chunk yet. `uniform`
// keeps the object's shared chunk, which is to be released once its range is forgotten.
bool shadow_bind_uniform(uint64_t address, uint32_t slot, uint32_t *uniform);
void shadow_release_uniform(uint32_t chunk);

// Drops the cached slots of every granule that overlaps [start, end).
void shadow_unbind(uint64_t start, uint64_t end);

// The same, and marks the bytes untouched. Chunks that lie wholly inside are released.
void shadow_forget(uint64_t start, uint64_t end);

// Marks the bytes in [start, end).
void shadow_touch(uint64_t start, uint64_t end, enum direction direction);

// Adds the states of `size` bytes to those at `to`. Both addresses are multiples of GRANULE.
void shadow_copy_states(uint64_t to, uint64_t from, uint64_t size);

// Notes a write to a stack: see stack_writes.h.
hot_inline void stack_writes_stamp(uint64_t address, uint64_t size) {
    uint64_t word = round_down(address, sizeof word);
    do *stack_writes_entry(word) = STACK_WRITES->generation;
    while ((word += sizeof word) < address + size);
}
