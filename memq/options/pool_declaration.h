// The value of --pool-fn, which describes one function of an allocator:
//
//     NAME(ARGUMENT, ...) [zeroed] [size=BYTES] [pool=VARIABLE]
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum pool_argument {
    POOL_ARGUMENT_SIZE,
    POOL_ARGUMENT_COUNT,
    POOL_ARGUMENT_PTR,
    POOL_ARGUMENT_POOL,
    POOL_ARGUMENTS
};

// Part of the declaration's text.
struct pool_word {
    const char *start;
    size_t length;
};

struct pool_declaration {
    struct pool_word name;
    struct pool_word variable;          // a global that holds the pool, or empty
    uint64_t fixed_size;                // or 0
    uint8_t positions[POOL_ARGUMENTS];  // of each argument, from 1; or 0
    bool is_zeroed;
};

static inline bool pool_declaration_allocates(const struct pool_declaration *declaration) {
    return declaration->positions[POOL_ARGUMENT_SIZE] || declaration->fixed_size;
}

// Both return what is wrong with the text, as a sentence, or NULL.
const char *pool_declaration_parse(const char *text, struct pool_declaration *declaration);
const char *pool_declaration_check(const char *text);
