// pymalloc carves objects of up to 512 bytes from mappings that it calls arenas. When it can get no arena, it
// calls malloc for the object and goes on counting it, so that even sys.getallocatedblocks() is as it would
// be. memq therefore puts a function that refuses arenas into CPython's PyObjectArenaAllocator.
#pragma once

#include "memq/interpreters/interpreter.h"

struct arena_allocator {
    void *context;
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
};

// The context of that function. The same allocator also serves the stack of Python frames, which must not
// fail.
struct arena_refusal {
    void *(*allocate)(void *context, size_t size);
    uint64_t size, return_address;
};
