// The functions that options name. The server finds them in each module, and the recorder follows their
// calls.
#pragma once

#include "memq/recording/arena/basics.h"

enum { MAX_POOL_FUNCTIONS = 64 };

// A function's `pool_role` is 0, or the number of its --pool-fn from 1, or this for one that --alloc-fn
// names.
enum { POOL_ROLE_HELPER = UINT8_MAX };

// One --pool-fn.
struct pool_function {
    const char *name;
    const char *variable;       // the global that holds its pool, or NULL
    uint64_t variable_address;  // 0 until a module defines that
    uint64_t calls;
    uint64_t unknown_blocks;  // calls whose `ptr` was no live block
    uint64_t bad_results;     // calls that returned no memory of that size
    bool is_found;
    bool has_clone;  // The compiler made a variant, whose arguments may be others.
};
