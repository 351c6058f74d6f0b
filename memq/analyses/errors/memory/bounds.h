// Which bytes the program may access.
#pragma once

#include "memq/recording/arena/basics.h"

void bounds_init(void);

// The first address in [start, end) that may not be accessed, or `end`.
uint64_t bounds_accessible_end(uint64_t start, uint64_t end);

// Addresses at which an invalid access is not reported.
void bounds_set_ignored(uint64_t start, uint64_t end, bool is_ignored);
bool bounds_is_ignored(uint64_t address);

// Where `size` bytes from `start` end, or else where addresses do. The last address is thus in no range.
static inline uint64_t bounds_end(uint64_t start, uint64_t size) {
    return start + min_u64(size, UINT64_MAX - start);
}
