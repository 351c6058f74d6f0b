// Notices a function that hands out the pieces of one block, so that a finding can suggest --pool-fn.
//
// Only functions with an allocator's sort of name are watched, and only their first returns.
#pragma once

#include "memq/recording/arena/basics.h"

enum { CARVING_WATCHED_RETURNS = 2048 };

bool carving_is_suspect(const char *function_name);

// The function has returned `result`.
void carving_note_return(uint64_t function, uint64_t result);
