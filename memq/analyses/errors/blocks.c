#include "memq/analyses/errors/blocks.h"

#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/heap/heap.h"
#include "memq/tool/heap/quarantine.h"
#include "memq/tool/heap/slabs.h"

enum { HUGE_BLOCK = 1000000, NEAR = 4096 };

// Of graves, linked by `next_vacant`.
struct queue {
    uint32_t oldest, newest;
};

static struct {
    uint64_t red_zone, capacity, bytes;
    struct queue usual, huge;    // The huge leave first, or one of them would flush out all the rest.
    struct ranges large_graves;  // of blocks outside the slabs
} quarantine;

void blocks_init(uint64_t red_zone, uint64_t capacity) {
    quarantine.red_zone = red_zone;
    quarantine.capacity = capacity;
    heap_quarantine.volume = 0;
}

// What a red zone needs beyond the spare bytes that every block has.
static uint64_t padding(void) { return max_u64(quarantine.red_zone, SLAB_SPARE) - SLAB_SPARE; }

static uint64_t weight(const struct object *grave) { return grave->size + SLAB_SPARE + padding(); }

static void release_oldest(struct queue *queue) {
    struct object *grave = &OBJECTS[queue->oldest];
    struct block_memory memory = {grave->slab_address, grave->flags & OBJECT_IN_SLAB ? grave : NULL};
    queue->oldest = grave->next_vacant;
    __builtin_prefetch(&OBJECTS[queue->oldest]);
    quarantine.bytes -= weight(grave);
    heap_release(memory, grave->size + padding());
    if (memory.slot) return;
    ranges_remove(&quarantine.large_graves, memory.address);
    objects_return_slot(grave);
}

// Only an allocation does this, so even a block that outweighs the quarantine stays for a while.
static void trim(void) {
    while (quarantine.bytes > quarantine.capacity)
        release_oldest(quarantine.huge.oldest ? &quarantine.huge : &quarantine.usual);
}

// `dead` is what the block's slot held.
static void bury(struct block_memory memory, const struct object *dead, uint32_t location) {
    struct object *grave = memory.slot ? memory.slot : objects_take_slot();
    *grave = (struct object){
        .site_id = dead->site_id,
        .size = dead->size,
        .flags = dead->flags & OBJECT_IN_SLAB,
        .id = dead->id,
        .slab_address = memory.address,
        .vacant_tag = calls_backtrace(location),
    };
    uint32_t slot = object_slot(grave);
    if (!memory.slot)
        ranges_insert(&quarantine.large_graves, memory.address, memory.address + max_u64(grave->size, 1),
                      slot);
    struct queue *queue = grave->size >= HUGE_BLOCK ? &quarantine.huge : &quarantine.usual;
    *(queue->oldest ? &OBJECTS[queue->newest].next_vacant : &queue->oldest) = slot;
    queue->newest = slot;
    quarantine.bytes += weight(grave);
}

uint64_t blocks_allocate(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location) {
    trim();
    return heap_allocate_padded(size, padding(), alignment, zeroed, location);
}

uint64_t blocks_reallocate(struct object *block, uint64_t size, uint64_t alignment, uint32_t location) {
    trim();
    struct object dead = *block;
    struct block_memory left;
    uint64_t address = heap_move(block, size, padding(), alignment, location, &left);
    if (address) bury(left, &dead, location);
    return address;
}

void blocks_free(struct object *block, uint32_t location) {
    struct object dead = *block;
    bury(heap_retire(block), &dead, location);
}

static struct error_block describe(const struct object *slot) {
    if (!slot || !slot->id) return (struct error_block){0};
    struct error_block block = {.id = slot->id, .size = slot->size, .site = slot->site_id};
    block.address = slot->end ? object_address(slot) : slot->slab_address;
    block.free_stack = slot->end ? 0 : slot->vacant_tag;
    return block;
}

// The block, live or freed, in whose memory `address` lies.
static struct error_block block_around(uint64_t address) {
    const struct range *range = ranges_find(&LAYERS[OBJECT_HEAP], address);
    if (!range) range = ranges_find(&quarantine.large_graves, address);
    if (!range) return describe(NULL);
    return describe(range->value & LAYER_SLAB ? address_map_slab_block(range, address).object
                                              : &OBJECTS[range->value]);
}

// 0 for an address inside, and 1 for the first byte on either side.
static uint64_t distance(const struct error_block *block, uint64_t address) {
    if (!block->id) return UINT64_MAX;
    if (address <= block->address) return block->address - address;
    return address - min_u64(address, block->address + block->size - 1);
}

struct error_block blocks_freed_at(uint64_t address) {
    struct error_block block = block_around(address);
    return block.free_stack && !distance(&block, address) ? block : describe(NULL);
}

struct error_block blocks_nearest(uint64_t address) {
    struct error_block nearest = describe(address_map_find(OBJECT_POOL, address));
    uint64_t granule = round_down(address, GRANULE);  // Each block starts one.
    for (uint64_t reach = 0; reach <= NEAR; reach += GRANULE) {
        struct error_block below = block_around(granule - reach), above = block_around(granule + reach);
        if (distance(&below, address) < distance(&nearest, address)) nearest = below;
        if (distance(&above, address) < distance(&nearest, address)) nearest = above;
    }
    return nearest;
}
