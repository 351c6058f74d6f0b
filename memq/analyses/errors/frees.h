// The allocator under --collect=errors: it checks each free and realloc, and skips a bad one.
#ifndef MEMQ_ANALYSES_ERRORS_FREES_H
#define MEMQ_ANALYSES_ERRORS_FREES_H

#include "memq/tool/heap/allocator.h"

const struct allocator *frees_allocator(bool shows_mismatches);

#endif
