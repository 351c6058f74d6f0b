// Stands in for the malloc family and for new and delete.
//
// Valgrind sends each call to a function in the preloaded library, which asks the tool through the
// scheduler. For the common functions a shortcut spares that trip: the translation of their entry calls the
// tool itself, and only goes on into the function when that fails, so that errno is set as usual.
#ifndef MEMQ_TOOL_ALLOCATOR_H
#define MEMQ_TOOL_ALLOCATOR_H

#include "memq/tool/valgrind.h"

void allocator_register(void);

// Stands in for the functions of heap.h.
struct allocator {
    uint64_t (*allocate)(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location);
    uint64_t (*reallocate)(uint64_t address, uint64_t size, uint64_t alignment, uint32_t location);
    void (*release)(uint64_t address, uint32_t location);
};

// Before the program starts. `red_zone` is the default for Valgrind's --redzone-size.
void allocator_replace(const struct allocator *allocator, SizeT red_zone);

// Takes the function's first two arguments. Returns its result, or 0 to have it run after all.
typedef uint64_t allocator_shortcut(uint64_t first, uint64_t second, uint32_t location, uint64_t clock);

// For a function of the preloaded library, by its demangled name; or NULL.
allocator_shortcut *allocator_shortcut_for(const HChar *name);

// Whether that function aborts where it should fail, so that a failed shortcut must go to the original.
bool allocator_aborts_on_failure(const HChar *name);

#endif
