// A call of an allocator function, with its arguments by their meaning.
#pragma once

#include "memq/recording/code/allocator_functions.h"

struct allocator_call {
    const struct allocator_function *function;
    enum allocator_vendor vendor;
    uint32_t location;
    uint64_t size;  // in all, or UINT64_MAX if that overflows
    uint64_t extra_size;
    uint64_t alignment;  // 0 if it asks for none
    uint64_t offset;
    uint64_t block;
    uint64_t heap;  // that it names: one of mimalloc's, or an arena of jemalloc's; else 0
    uint64_t text;
    uint64_t result;  // where that is to be stored, or 0
    bool is_zeroed;
};

// The running thread is at the entry of a function with this role.
struct allocator_call allocator_call_read(struct allocator_role role, uint32_t location);

// Changes the arguments so that the real function fails. It then sets errno, calls the new-handler or throws,
// whichever is its way.
void allocator_call_make_fail(const struct allocator_call *call);

// The `heap` of an arena of jemalloc's.
static inline uint64_t allocator_call_arena(uint64_t index) { return index + 1; }
