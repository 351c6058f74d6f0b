// Objects that the kernel provides: mappings and the segments of modules.
#pragma once

#include "memq/recording/heap/write/event.h"

// The program mapped memory; mremap continues `previous_id`.
struct object *mappings_map(struct heap_event event, uint64_t start, uint64_t size, uint64_t previous_id);

// Ends all objects in [start, end). What is left of a mapping becomes new ones, of the same site.
void mappings_unmap(struct heap_event event, uint64_t start, uint64_t end);

// Ends only the segments.
void mappings_end_segments(struct heap_event event, uint64_t start, uint64_t end);

// Adds a segment of a module.
struct object *mappings_add_segment(struct heap_event event, uint64_t start, uint64_t size);
