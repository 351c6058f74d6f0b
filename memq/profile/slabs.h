// Small heap blocks, carved from slabs of one size each.
//
// A block keeps one slot for good, so allocating it again writes no slot into the shadow, and the lists of
// free blocks run through the slots, where the program's bugs cannot reach them. Each block has at least
// the spare bytes that glibc would give it, so an overrun that glibc forgives does no harm here either.
// Slabs are never given back.
#ifndef MEMQ_PROFILE_SLABS_H
#define MEMQ_PROFILE_SLABS_H

#include "memq/profile/objects.h"
#include "memq/profile/ranges.h"

enum {
    SLAB_SIZE = 16384,
    SLAB_SPARE = 8,
    SLAB_MAX_REQUEST = 2048 - SLAB_SPARE,
    SLAB_CLASSES = 25,
};

struct slabs {
    uint32_t first_vacant[SLAB_CLASSES];
    uint64_t spare, spare_end;  // memory for the next slabs
};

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

// Adds a slab of vacant blocks, unless the program is out of memory.
bool slabs_add(unsigned class);

struct slab_block {
    struct object *object;  // which may be vacant
    uint64_t start, end;
};

// The block at `address` in `slab`, a range of the heap's layer.
struct slab_block slabs_block_at(const struct range *slab, uint64_t address);

#endif
