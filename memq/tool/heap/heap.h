// The heap that the tool puts in place of the program's. It finds memory for each block, and has the block
// recorded.
#pragma once

#include "memq/recording/heap/write/blocks.h"

// Each returns 0, and records nothing, when it fails. `location` is the allocator's, and tops the stack.
uint64_t heap_allocate(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location);
uint64_t heap_reallocate(uint64_t address, uint64_t size, uint64_t alignment, uint32_t location);

// Anything but the start of a live block is ignored, with a notice.
void heap_free(uint64_t address);

// As a realloc that does not move, to at most the block's capacity.
uint64_t heap_capacity(const struct object *block);
void heap_resize(struct object *block, uint64_t size, uint32_t location);

// The live block of this heap that starts at `address`, or NULL.
struct object *heap_block_at(uint64_t address);

// The same in steps, for a heap that keeps `padding` after each block and holds freed memory back. A move is
// a realloc to a new address. The memory that it leaves, or a retired block's, is the caller's to release.
uint64_t heap_allocate_padded(uint64_t size, uint64_t padding, uint64_t alignment, bool zeroed,
                              uint32_t location);
uint64_t heap_move(struct object *block, uint64_t size, uint64_t padding, uint64_t alignment,
                   uint32_t location, struct block_memory *left);
struct block_memory heap_retire(struct object *block);
void heap_release(struct block_memory memory, uint64_t padded_size);
