// Small heap blocks, carved from slabs of one size each.
//
// A block keeps one slot while its slab lasts, so allocating it again writes no slot into the shadow, and the
// lists of free blocks run through the slots, where the program's bugs cannot reach them. Each block has at
// least the spare bytes that glibc would give it, so an overrun that glibc forgives does no harm here either.
//
// A freed block waits in its slab until the quarantine has it due. A slab whose blocks have all been freed
// gives up its slots and its shadow, and goes into the quarantine as a whole. So does one in which few blocks
// live, once the program has stopped asking for their size: see slab_memory.h.
#pragma once

#include "memq/recording/heap/objects.h"

enum {
    SLAB_SIZE = 16384,
    SLAB_SPARE = 8,
    SLAB_MAX_REQUEST = 2048 - SLAB_SPARE,
    SLAB_CLASSES = 25,
};

// By the number of its chunk in the shadow.
#define SLABS REGION(struct slab, REGION_RECORDER)

struct slab {
    uint64_t address;
    uint32_t oldest_freed, newest_freed;  // slots, linked by `next_vacant`
    uint32_t earlier, later;              // in its class's queue, while it has freed blocks
    uint16_t block_count, freed_count;
    uint8_t class;
    bool must_stay;  // It has blocks that cannot be remnants, or that are on the list of vacant ones.
};

struct slabs {
    uint32_t first_vacant[SLAB_CLASSES];
    struct slab_queue {
        uint32_t first, last, length;
        uint32_t next_to_look_at;  // in the search for sparse slabs
        uint64_t latest_refill;
    } queues[SLAB_CLASSES];
    uint64_t refills;
};

extern struct slabs slabs;

// Classes step by 16 bytes up to 128, then by a quarter of each power of two.
hot_inline unsigned slab_class(uint64_t request) {
    uint64_t last = max_u64(request + SLAB_SPARE, 32) - 1;
    if (last < 128) return last / 16;
    unsigned log2 = floor_log2(last);
    return 4 * (log2 - 6) + (last >> (log2 - 2));
}

static inline uint64_t slab_block_size(unsigned class) {
    return class < 8 ? 16 * (class + 1) : (uint64_t)(class % 4 + 5) << (class / 4 + 3);
}

// Finds vacant blocks for the class, unless the program is out of memory.
bool slabs_refill(unsigned class);

// Takes back the vacant `slot`, whose block was at `address`.
void slabs_release(struct object *slot, uint64_t address, uint64_t due);
