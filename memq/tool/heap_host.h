// The memory behind the heap, from Valgrind's allocator. The functions that heap.h needs are declared there.
#ifndef MEMQ_TOOL_HEAP_HOST_H
#define MEMQ_TOOL_HEAP_HOST_H

#include "memq/tool/valgrind.h"

// Maps more memory for that allocator. Returns 0 to leave the choice of an address to Valgrind.
uint64_t heap_host_map(uint64_t size, int protection);

#endif
