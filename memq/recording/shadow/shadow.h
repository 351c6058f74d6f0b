// Shadow memory: for each 16 bytes of the program's, which were written and read, and whose they are.
//
// Each 16 bytes have a cell, and a directory gives the chunk of cells for each 16 KiB. Chunks are made on
// first touch. A cell caches its object's slot in objects.h; with SLOT_NONE, an access asks address_map.h.
// The chunks that lie wholly inside one object without byte states are all the same "uniform" chunk.
#pragma once

#include "memq/recording/arena/arena.h"
#include "memq/recording/arena/map.h"

#define SHADOW ROOT(struct shadow, REGION_SHADOW)
#define DIRECTORY REGION(uint32_t, REGION_DIRECTORY)
#define CELLS REGION(struct cell, REGION_CHUNKS)

// Valgrind keeps programs below this, unless they ask for an address. Chunks above it are in a hash map.
#define DIRECTORY_LIMIT (1ULL << 37)

enum {
    GRANULE = 16,
    CHUNK_SPAN = 16384,
    CELLS_PER_CHUNK = CHUNK_SPAN / GRANULE,
    CHUNK_NONE = 0,  // all zeros, and never written
};

struct cell {
    uint32_t slot;  // in OBJECTS, of the object that holds the first of the 16 bytes
    uint16_t
        touched[DIRECTIONS];  // a bit for each byte that has been read, and for each that has been written
};

struct shadow {
    struct map far_chunks;
};

uint32_t shadow_far_chunk(uint64_t address);

hot_inline uint32_t shadow_chunk(uint64_t address) {
    return likely(address < DIRECTORY_LIMIT) ? DIRECTORY[address / CHUNK_SPAN] : shadow_far_chunk(address);
}

hot_inline struct cell *chunk_cell(uint32_t chunk, uint64_t address) {
    return &CELLS[(uint64_t)chunk * CELLS_PER_CHUNK + address / GRANULE % CELLS_PER_CHUNK];
}

// For reading, or for writing when its slot is not SLOT_NONE.
hot_inline struct cell *shadow_cell(uint64_t address) { return chunk_cell(shadow_chunk(address), address); }

// The bits of the bytes in [start, end) that lie in the granule at `granule`, which they overlap.
hot_inline uint16_t granule_mask(uint64_t granule, uint64_t start, uint64_t end) {
    unsigned first = start > granule ? start - granule : 0, last = min_u64(end - granule, GRANULE);
    return (1U << last) - (1U << first);
}

// The start of the first chunk-sized stretch in [address, end) that has a chunk, but no lower than
// `address`; or `end`.
uint64_t shadow_next_present(uint64_t address, uint64_t end);
