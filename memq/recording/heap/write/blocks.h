// Records what malloc, realloc and free did. It neither allocates nor touches the program's memory.
#pragma once

#include "memq/recording/heap/write/event.h"

// Of the latest freed objects, `keep_freed` keep a record.
void heap_init(uint32_t keep_freed);

// Where a block lies.
struct block_memory {
    uint64_t address;     // 0 if there is none
    struct object *slot;  // the vacant one that goes with the address, in a slab; else NULL
};

static inline struct block_memory block_memory_of(struct object *block) {
    return (struct block_memory){object_address(block), block->flags & OBJECT_IN_SLAB ? block : NULL};
}

// The shadow must have no states for the new block's bytes.
void heap_record_allocation(struct heap_event event, struct block_memory memory, uint64_t size,
                            bool is_zeroed);

// The states of its bytes stay in the shadow.
void heap_record_free(struct heap_event event, struct object *block);

// `block` is freed, and allocated again with the same size and contents. It keeps its byte states.
void heap_record_reuse(struct heap_event event, struct object *block);

// `block` ends, and a new one takes over its byte states and its name. The new one's counts start at zero,
// and the copy counts as no access. `memory` may be the block's own.
void heap_record_realloc(struct heap_event event, struct object *block, struct block_memory memory,
                         uint64_t size);
