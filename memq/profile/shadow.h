// Shadow memory: for each 16 bytes of the program's, which were written and read, and whose they are.
//
// A directory gives the chunk of cells for each 16 KiB. Chunks are made on first touch, so memory that is
// only reserved costs none. The slot in a cell is a cache of what placement.h knows, and SLOT_NONE sends an
// access there. Where one object without byte states covers whole chunks, they all share a uniform one.
#ifndef MEMQ_PROFILE_SHADOW_H
#define MEMQ_PROFILE_SHADOW_H

#include "memq/profile/arena.h"
#include "memq/profile/map.h"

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
    uint32_t slot;  // holds the granule from its first byte up to the object's end
    uint16_t touched[DIRECTIONS];
};

struct shadow {
    struct map far_chunks;
    struct map uniform_chunks;  // a set
    uint32_t first_free_chunk;
};

void shadow_init(void);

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

// The cell for `address`, in a chunk that no other address shares.
struct cell *shadow_own_cell(uint64_t address);

// Caches `slot` for the granules that start in [start, end), which lies in one chunk.
void shadow_bind(uint64_t start, uint64_t end, uint32_t slot);

// Caches `slot` for the whole chunk of `address` at no cost in memory, if it has no chunk yet. `uniform`
// keeps the object's shared chunk, which is to be released once its range is forgotten.
bool shadow_bind_uniform(uint64_t address, uint32_t slot, uint32_t *uniform);
void shadow_release_uniform(uint32_t chunk);

// Drops the cached slots of every granule that overlaps [start, end).
void shadow_unbind(uint64_t start, uint64_t end);

// The same, and marks the bytes untouched. Chunks that lie wholly inside are released.
void shadow_forget(uint64_t start, uint64_t end);

// Marks the bytes in [start, end).
void shadow_touch(uint64_t start, uint64_t end, enum direction direction);

// Adds the states of `size` bytes to those at `to`. Both addresses are multiples of GRANULE.
void shadow_copy_states(uint64_t to, uint64_t from, uint64_t size);

// The start of the first chunk-sized stretch in [address, end) that has a chunk, but no lower than
// `address`; or `end`.
uint64_t shadow_next_present(uint64_t address, uint64_t end);

#endif
