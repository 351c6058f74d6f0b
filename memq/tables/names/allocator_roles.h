// Finds a module's allocator functions, and whose they are.
#pragma once

#include "memq/recording/code/allocator_functions.h"
#include "memq/symbols/binary.h"

struct allocator_roles {
    struct allocator_entry {
        uint64_t address;
        struct allocator_role role;
    } entries[ALLOCATOR_COUNT];
    size_t count;
    bool has_library;  // jemalloc, tcmalloc or mimalloc
};

void allocator_roles_find(const struct binary *binary, struct allocator_roles *roles);
