// The memory behind memq's heap, from Valgrind's allocator.
#pragma once

#include "memq/recording/arena/basics.h"

// No block starts at such an address unless its alignment asks for that. A small number, read a few bytes too
// early, looks like one, and the leak scan would take it for an unaligned pointer.
enum { HEAP_ROUND_ADDRESS = 256 };
static inline bool heap_is_round(uint64_t address) { return address % HEAP_ROUND_ADDRESS == 0; }

// A block from the first is aligned to `alignment`, or is 0.
uint64_t backing_allocate(uint64_t size, uint64_t alignment);
void backing_release(uint64_t address);
uint64_t backing_capacity(uint64_t address);
void backing_discard(uint64_t start, uint64_t end);  // The whole pages among these bytes may go.
void backing_zero(uint64_t address, uint64_t size);
void backing_copy(uint64_t to, uint64_t from, uint64_t size);

// Maps more memory for that allocator. Returns 0 to leave the choice of an address to Valgrind.
uint64_t backing_map(uint64_t size, int protection);
