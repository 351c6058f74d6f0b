// Stands in for the malloc family and for new and delete.
//
// Valgrind sends each call to a function in the preloaded library, which asks the tool through the
// scheduler. For the common functions a shortcut spares that trip: the translation of their entry calls the
// tool itself, and only goes on into the function when that fails, so that errno is set as usual.
#ifndef MEMQ_TOOL_ALLOCATOR_H
#define MEMQ_TOOL_ALLOCATOR_H

#include "memq/tool/valgrind.h"

void allocator_register(void);

// Takes the function's first two arguments. Returns its result, or 0 to have it run after all.
typedef uint64_t allocator_shortcut(uint64_t first, uint64_t second, uint32_t location, uint64_t clock);

// For a function of the preloaded library, by its demangled name; or NULL.
allocator_shortcut *allocator_shortcut_for(const HChar *name);

#endif
