// Objects that the kernel provides: mappings and the segments of modules.
#ifndef MEMQ_PROFILE_MAPPINGS_H
#define MEMQ_PROFILE_MAPPINGS_H

#include "memq/profile/objects.h"

// The program mapped memory at the system call `location`; mremap continues `previous_id`.
struct object *mappings_map(uint64_t start, uint64_t size, uint64_t previous_id, uint32_t location);

// Ends all objects in [start, end). What is left of a mapping becomes new ones, of the same site.
void mappings_unmap(uint64_t start, uint64_t end);

// Adds a segment of a module.
struct object *mappings_add_segment(uint64_t start, uint64_t size);

#endif
