// Does the work of the allocator functions that memq replaces: those of libc and the C++ library, and those
// of jemalloc, tcmalloc and mimalloc. interception.h says when.
#pragma once

#include "memq/recording/code/allocator_functions.h"
#include "memq/tool/valgrind/valgrind.h"

void allocator_register(void);

// Stands in for the functions of heap.h.
struct allocator {
    uint64_t (*allocate)(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location);
    uint64_t (*reallocate)(uint64_t address, uint64_t size, uint64_t alignment, uint32_t location);
    void (*release)(uint64_t address, uint32_t location);
};

// Before the program starts. `red_zone` is the default for Valgrind's --redzone-size.
void allocator_replace(const struct allocator *allocator, SizeT red_zone);

// Instead of a result: the real function must run after all.
#define ALLOCATOR_DECLINED (UINT64_MAX - 1)

// A call as the translation of a stub knows it. It fits in a register.
union allocator_entry {
    struct {
        uint32_t location;
        struct allocator_role role;
    };
    uint64_t word;
};

// Takes the function's first two arguments, and returns its result.
typedef uint64_t allocator_handler(uint64_t first, uint64_t second, union allocator_entry entry,
                                   uint64_t clock);

allocator_handler *allocator_handler_for(struct allocator_role role);
