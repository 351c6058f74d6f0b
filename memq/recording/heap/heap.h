// The heap module: objects of every kind, their sites, and both over time. This is the header for readers.
// A recorder feeds it through write/blocks.h, write/mappings.h and write/pools.h.
#pragma once

#include "memq/recording/arena/ranges.h"
#include "memq/recording/heap/freed.h"
#include "memq/recording/heap/sites.h"
#include "memq/recording/heap/timeline.h"

#define HEAP ROOT(struct heap, REGION_HEAP)
#define TIMELINE (&HEAP->timeline)
#define FREED (&HEAP->freed)
#define LAYERS (HEAP->layers)

enum { GLIBC_MAPS_FROM = 128 << 10 };

// What the recorder has found out about allocator functions that it does not replace.
struct own_allocator {
    uint64_t header_size;        // that one of them puts before the blocks which it gets from malloc
    uint32_t observed_function;  // one whose blocks are recorded, or 0
    uint32_t unseen_function;    // one whose blocks are not
    bool may_hide_bugs;          // It used an address again at once, or an analysis cannot check its blocks.
};

// The totals cover the objects of kind heap.
struct heap {
    uint64_t allocs, frees;
    uint64_t allocated_bytes, live_bytes;
    uint64_t peak_bytes, peak_at, peak_epoch;
    uint64_t peak_object_id;  // the one whose allocation made the peak
    uint64_t mapped_bytes;
    struct amount large;   // the live blocks that glibc would give a mapping each
    uint64_t stack_bytes;  // in use by all live threads
    uint64_t last_object_id;
    struct timeline timeline;
    struct ranges layers[OBJECT_OTHER];  // see address_map.h
    struct map extras;                   // by their object's id
    struct wrapping usual_wrapping;      // the first that had a header
    struct map pools;                    // by name
    struct ranges freed_pool_memory;     // whose stale contents keep nothing alive
    struct own_allocator own_allocator;
    struct freed freed;
};
