// Allocation for a short-lived command, which exits when memory runs out.
#pragma once

#include "memq/common/array.h"

// Returns what an allocating function returned, unless that is NULL.
__attribute__((returns_nonnull)) void *allocated(void *pointer);

// Zeroed; `count` may be 0.
__attribute__((returns_nonnull)) void *new_array(size_t count, size_t size);

__attribute__((returns_nonnull, format(printf, 1, 2))) char *new_text(const char *format, ...);
