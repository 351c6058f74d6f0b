#include "memq/tool/heap/slabs.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/shadow/write/shadow.h"
#include "memq/tool/heap/backing.h"
#include "memq/tool/heap/quarantine.h"

_Static_assert((int)SLAB_SIZE == (int)CHUNK_SPAN, "a block's cells must be consecutive");

enum {
    BATCH_SIZE = 128 * SLAB_SIZE,
    FIRST_BLOCK = GRANULE,  // Most sizes then never come to a round address: see backing.h.
};

struct slabs slabs;

void slabs_recycle(uint64_t address) { ranges_insert(&slabs.recycled, address, address + SLAB_SIZE, 0); }

static uint64_t take_memory(void) {
    quarantine_release_due();
    if (slabs.recycled.root) {
        uint64_t address = ranges_ceiling(&slabs.recycled, 0)->start;
        ranges_remove(&slabs.recycled, address);
        return address;
    }
    if (slabs.spare == slabs.spare_end) {
        uint64_t batch = backing_allocate(BATCH_SIZE, SLAB_SIZE);
        if (!batch) return 0;
        slabs.spare = batch;
        slabs.spare_end = batch + BATCH_SIZE;
    }
    slabs.spare += SLAB_SIZE;
    return slabs.spare - SLAB_SIZE;
}

static uint32_t take_slots(unsigned class, uint32_t count) {
    uint32_t first = slabs.spare_slots[class];
    if (!first) return objects_add_slots(count);
    slabs.spare_slots[class] = OBJECTS[first].next_vacant;
    return first;
}

static struct slab *new_record(uint64_t address) {
    arena_reserve(REGION_RECORDER, (shadow_chunk(address) + 1ULL) * sizeof *SLABS);
    return &SLABS[shadow_chunk(address)];
}

static bool add_slab(unsigned class) {
    uint64_t address = take_memory();
    if (!address) return false;
    uint64_t block_size = slab_block_size(class), start = address + FIRST_BLOCK;
    uint32_t count = (SLAB_SIZE - FIRST_BLOCK) / block_size, first = take_slots(class, count);
    address_map_add_slab(start, block_size, count, first);
    shadow_forget(address, address + SLAB_SIZE);
    struct cell *cell = shadow_own_cell(start);
    struct slab *slab = new_record(address);
    *slab = (struct slab){.first_slot = first, .class = class};
    uint32_t *link = &slabs.first_vacant[class];
    for (uint32_t slot = first; slot < first + count; slot++, start += block_size) {
        OBJECTS[slot] = (struct object){.flags = OBJECT_IN_SLAB, .slab_address = start};
        for (uint64_t offset = 0; offset < block_size; offset += GRANULE) cell++->slot = slot;
        if (heap_is_round(start)) continue;
        *link = slot;
        link = &OBJECTS[slot].next_vacant;
        slab->block_count++;
    }
    return true;
}

static void enqueue(struct slab *slab) {
    struct slab_queue *queue = &slabs.queues[slab->class];
    slab->earlier = queue->last;
    slab->later = 0;
    *(queue->last ? &SLABS[queue->last].later : &queue->first) = slab - SLABS;
    queue->last = slab - SLABS;
}

static void dequeue(const struct slab *slab) {
    struct slab_queue *queue = &slabs.queues[slab->class];
    *(slab->earlier ? &SLABS[slab->earlier].later : &queue->first) = slab->later;
    *(slab->later ? &SLABS[slab->later].earlier : &queue->last) = slab->earlier;
}

static bool is_due(uint32_t slot) { return OBJECTS[slot].due <= heap_quarantine.freed_bytes; }

// Takes the blocks that are due in the slab that has waited longest.
static bool reuse_freed(unsigned class) {
    struct slab *slab = &SLABS[slabs.queues[class].first];
    if (slab == SLABS || !is_due(slab->oldest_freed)) return false;
    uint32_t *link = &slabs.first_vacant[class];
    for (*link = slab->oldest_freed; *link && is_due(*link); link = &OBJECTS[*link].next_vacant)
        slab->freed_count--;
    slab->oldest_freed = *link;
    *link = SLOT_NONE;
    dequeue(slab);
    if (slab->freed_count) enqueue(slab);
    return true;
}

bool slabs_refill(unsigned class) {
    if (reuse_freed(class) || add_slab(class)) return true;
    quarantine_flush();
    return reuse_freed(class) || add_slab(class);
}

static __attribute__((noinline)) void retire(struct slab *slab, uint64_t address, uint64_t due) {
    dequeue(slab);
    OBJECTS[slab->first_slot].next_vacant = slabs.spare_slots[slab->class];
    slabs.spare_slots[slab->class] = slab->first_slot;
    address_map_remove_slab(address + FIRST_BLOCK);
    shadow_forget(address, address + SLAB_SIZE);
    quarantine_add(address, SLAB_SIZE, due, true);
}

void slabs_release(struct object *slot, uint64_t address, uint64_t due) {
    struct slab *slab = &SLABS[shadow_chunk(address)];
    slot->slab_address = address;
    if (unlikely(!heap_quarantine.volume)) {
        slot->next_vacant = slabs.first_vacant[slab->class];
        slabs.first_vacant[slab->class] = object_slot(slot);
        return;
    }
    slot->next_vacant = SLOT_NONE;
    slot->due = due;
    if (unlikely(!slab->freed_count++)) {
        slab->oldest_freed = object_slot(slot);
        enqueue(slab);
    } else {
        OBJECTS[slab->newest_freed].next_vacant = object_slot(slot);
    }
    slab->newest_freed = object_slot(slot);
    if (unlikely(slab->freed_count == slab->block_count)) retire(slab, round_down(address, SLAB_SIZE), due);
}
