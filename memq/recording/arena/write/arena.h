// Creates the arena, and takes memory from it.
#pragma once

#include "memq/recording/arena/arena.h"

// Each recorder defines this. It maps zeroed memory for `extent`, or does not return.
void arena_map_extent(const struct extent *extent);

void arena_init(void);

#define ARENA_ADD_ROOT(type, region) arena_extend(region, ROOT_OFFSET(region) + sizeof(type))

// Adds `size` zero bytes to a region and returns their address.
void *arena_extend(unsigned region, uint64_t size);

// Makes a region at least `size` bytes long.
void arena_reserve(unsigned region, uint64_t size);

// Adds a copy of `element`, whole or not at all, and returns its index.
uint32_t arena_append(unsigned region, const void *element, size_t size);

// Zeroed memory of any size, to be released with the same size.
void *arena_allocate(size_t size);
void arena_release(void *memory, size_t size);

// A lasting copy of `length` bytes of text, with a terminator.
const char *arena_text(const char *text, size_t length);
