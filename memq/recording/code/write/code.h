// Adds functions, locations and call stacks.
#pragma once

#include "memq/recording/code/code.h"
#include "memq/recording/code/stacks.h"

void code_init(void);

uint32_t code_add_function(const struct function *function);

// Finds or adds it.
uint32_t code_location(uint64_t address, uint32_t function, bool is_jump);

// The path with the call at `location` inside `path`. That is `path` itself, if it has such a call already.
uint32_t stacks_extend_path(uint32_t path, uint32_t location);

// Finds or adds the stack whose innermost calls are the `locations` of `key`, and whose others are its
// `outer`.
uint32_t stacks_intern(const struct stack *key);
