// The program's heap: what malloc, realloc and free do to its memory and to the profile.
#ifndef MEMQ_PROFILE_HEAP_H
#define MEMQ_PROFILE_HEAP_H

#include "memq/profile/objects.h"

// Supplied by the program that records. A block from the first is aligned to `alignment`, or is 0.
uint64_t heap_host_allocate(uint64_t size, uint64_t alignment);
void heap_host_release(uint64_t address);
uint64_t heap_host_capacity(uint64_t address);
void heap_host_zero(uint64_t address, uint64_t size);
void heap_host_copy(uint64_t to, uint64_t from, uint64_t size);

// Each returns 0, and records nothing, when it fails. `location` is the allocator's, and tops the stack.
uint64_t heap_allocate(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location);
uint64_t heap_reallocate(uint64_t address, uint64_t size, uint32_t location);

// Anything but the start of a live block is ignored, with a notice.
void heap_free(uint64_t address);

// The live block that starts at `address`, or NULL.
struct object *heap_block_at(uint64_t address);

#endif
