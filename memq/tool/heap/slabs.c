#include "memq/tool/heap/slabs.h"

#include "memq/recording/shadow/shadow.h"
#include "memq/tool/heap/quarantine.h"
#include "memq/tool/heap/slab_memory.h"

enum {
    IDLE_REFILLS = 64,  // A class is idle once the others have needed this many, and it none.
    SPARE_SLABS = 8,    // An idle class keeps this many with freed blocks.
    SPARSE_ONE_IN = 8,  // of a slab's blocks, at most, live
    LOOKS_PER_REFILL = 4,
};

struct slabs slabs;

static void enqueue(struct slab *slab) {
    struct slab_queue *queue = &slabs.queues[slab->class];
    slab->earlier = queue->last;
    slab->later = 0;
    *(queue->last ? &SLABS[queue->last].later : &queue->first) = slab - SLABS;
    queue->last = slab - SLABS;
    queue->length++;
    slab->must_stay = false;
}

static void dequeue(const struct slab *slab) {
    struct slab_queue *queue = &slabs.queues[slab->class];
    *(slab->earlier ? &SLABS[slab->earlier].later : &queue->first) = slab->later;
    *(slab->later ? &SLABS[slab->later].earlier : &queue->last) = slab->earlier;
    queue->length--;
    if (queue->next_to_look_at == slab - SLABS) queue->next_to_look_at = slab->later;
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

static __attribute__((noinline)) void retire(struct slab *slab, uint64_t due) {
    dequeue(slab);
    slab_memory_remove(slab, due);
}

static void retire_if_sparse(struct slab *slab) {
    int unfreed = slab->block_count - slab->freed_count;
    if (slab->must_stay || unfreed * SPARSE_ONE_IN > slab->block_count) return;
    slab->must_stay = slab_memory_count_live(slab) != unfreed;
    if (!slab->must_stay) retire(slab, OBJECTS[slab->newest_freed].due);
}

// A program that has moved on to other sizes would otherwise keep every slab in which one block lives.
static void retire_from_idle_classes(void) {
    for (struct slab_queue *queue = slabs.queues; queue < slabs.queues + SLAB_CLASSES; queue++) {
        if (slabs.refills - queue->latest_refill < IDLE_REFILLS) continue;
        for (int i = 0; i < LOOKS_PER_REFILL && queue->length > SPARE_SLABS; i++) {
            struct slab *slab = &SLABS[queue->next_to_look_at ? queue->next_to_look_at : queue->first];
            queue->next_to_look_at = slab->later;
            retire_if_sparse(slab);
        }
    }
}

bool slabs_refill(unsigned class) {
    slabs.queues[class].latest_refill = ++slabs.refills;
    if (reuse_freed(class)) return true;
    retire_from_idle_classes();
    if (slab_memory_add(class)) return true;
    quarantine_flush();
    return reuse_freed(class) || slab_memory_add(class);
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
    if (unlikely(slab->freed_count == slab->block_count)) retire(slab, due);
}
