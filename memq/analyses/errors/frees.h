// The allocator under --collect=errors: it checks each free and realloc, and skips a bad one.
#pragma once

#include "memq/tool/heap/allocator.h"

const struct allocator *frees_allocator(bool shows_mismatches);
