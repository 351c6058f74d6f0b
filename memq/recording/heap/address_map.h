// Which object holds an address. Each kind of object has a layer of disjoint ranges, and the first layer
// that covers an address wins. The shadow caches the answers.
#pragma once

#include "memq/recording/arena/ranges.h"
#include "memq/recording/heap/objects.h"

// A range's value is a slot. For a slab it is this bit, with the size of its blocks << 32 and its first slot.
#define LAYER_SLAB (1ULL << 63)

// The object in one layer at `address`, which may be a slab's vacant slot; or NULL. Narrows `span` to the
// stretch around `address` where the layer gives the same answer.
struct object *address_map_search(enum object_kind kind, uint64_t address, struct span *span);

// The object of one kind that holds `address`, or NULL. An empty one holds its own address.
struct object *address_map_find(enum object_kind kind, uint64_t address);

// The innermost object that holds `address`, or NULL.
struct object *address_map_innermost(uint64_t address);

// The object with `id`, if that is live and holds `address`; else NULL.
const struct object *address_map_with_id(uint64_t id, uint64_t address);

// Whether both addresses lie in one thread's stack.
bool address_map_is_thread_stack(uint64_t low, uint64_t high);

struct slab_block {
    struct object *object;  // which may be vacant
    uint64_t start, end;
};

// The block at `address` in `slab`, a range of the heap's layer.
static inline struct slab_block address_map_slab_block(const struct range *slab, uint64_t address) {
    uint64_t block_size = (slab->value & ~LAYER_SLAB) >> 32;
    uint64_t index = (address - slab->start) / block_size, start = slab->start + index * block_size;
    return (struct slab_block){&OBJECTS[(uint32_t)slab->value + index], start, start + block_size};
}
