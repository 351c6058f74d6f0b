// The allocator under --collect=errors: it checks each call, and skips a bad free or realloc.
#pragma once

#include "memq/tool/heap/allocator.h"
#include "memq/tool/instrument/translation.h"

const struct allocator *allocator_checked(void);

// At the entry of a function that is replaced: checks its arguments, and defines its result.
void allocator_instrument_check(struct translation *translation);
