// The program's heap: what malloc, realloc and free do to its memory and to the profile.
#ifndef MEMQ_PROFILE_HEAP_H
#define MEMQ_PROFILE_HEAP_H

#include "memq/profile/objects.h"

// No block starts at such an address unless its alignment asks for that. A small number, read a few bytes too
// early, looks like one, and the leak scan would take it for an unaligned pointer.
enum { HEAP_ROUND_ADDRESS = 256 };
static inline bool heap_is_round(uint64_t address) { return address % HEAP_ROUND_ADDRESS == 0; }

// Supplied by the program that records. A block from the first is aligned to `alignment`, or is 0.
uint64_t heap_host_allocate(uint64_t size, uint64_t alignment);
void heap_host_release(uint64_t address);
uint64_t heap_host_capacity(uint64_t address);
void heap_host_discard(uint64_t start, uint64_t end);  // The whole pages among these bytes may go.
void heap_host_zero(uint64_t address, uint64_t size);
void heap_host_copy(uint64_t to, uint64_t from, uint64_t size);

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

// Memory that is set aside for a block, and is no object.
struct heap_room {
    uint64_t address;     // 0 if there is none
    struct object *slot;  // in a slab, or kept from the block before
};

// The same in steps, for a heap that keeps `padding` after each block and holds freed memory back. A move is
// a realloc to a new address. The room that it leaves, or a retired block's, is the caller's to release.
uint64_t heap_allocate_padded(uint64_t size, uint64_t padding, uint64_t alignment, bool zeroed,
                              uint32_t location);
uint64_t heap_move(struct object *block, uint64_t size, uint64_t padding, uint64_t alignment,
                   uint32_t location, struct heap_room *left);
struct heap_room heap_retire(struct object *block);
void heap_release(struct heap_room room, uint64_t padded_size);

#endif
