#include "memq/native/collector/blocks.h"

#include <math.h>
#include <stdlib.h>

#include "memq/native/collector/program.h"
#include "memq/process/host.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/heap/write/sites.h"
#include "memq/recording/run/threads.h"

enum { FIRST_BUCKETS = 1 << 14, BUCKETS_PER_SLOT = 2 };

uint64_t heap_event_weight = 1;

// Chains of slots. Each has its address in `links` too, which are denser than the slots.
static uint32_t *buckets;
static struct link {
    uint64_t address;
    uint32_t next;
} * links;
static uint64_t capacity;

// Neighbours in a page are neighbours in the table, so that it misses the cache no more than the allocator.
hot_inline uint32_t *bucket_of(uint64_t address) {
    return &buckets[((address / CHANNEL_PAGE * 0x9e3779b97f4a7c15 >> 32) + address / 16) & (capacity - 1)];
}

hot_inline void insert(uint32_t slot, uint64_t address) {
    uint32_t *bucket = bucket_of(address);
    links[slot] = (struct link){address, *bucket};
    *bucket = slot;
}

static __attribute__((noinline)) void grow(uint32_t slot) {
    uint32_t *old_buckets = buckets;
    struct link *old_links = links;
    uint64_t old_capacity = capacity;
    capacity = max_u64(2ULL * BUCKETS_PER_SLOT << floor_log2(slot), FIRST_BUCKETS);
    buckets = host_allocate(capacity * sizeof *buckets);
    links = host_allocate(capacity / BUCKETS_PER_SLOT * sizeof *links);
    for (uint64_t i = 0; i < old_capacity; i++)
        for (uint32_t each = old_buckets[i]; each; each = old_links[each].next)
            insert(each, old_links[each].address);
    free(old_buckets);
    free(old_links);
}

// Where the chain has the block's slot, or else its end.
hot_inline uint32_t *find(uint64_t address) {
    if (unlikely(!capacity)) grow(FIRST_SLOT);
    uint32_t *link = bucket_of(address);
    while (*link && links[*link].address != address) link = &links[*link].next;
    return link;
}

void blocks_prefetch(uint64_t later_address, uint64_t sooner_address) {
    if (unlikely(!capacity)) return;
    __builtin_prefetch(bucket_of(later_address));
    uint32_t slot = *bucket_of(sooner_address);
    __builtin_prefetch(&OBJECTS[slot]);
    __builtin_prefetch(&links[slot]);
}

hot_inline uint32_t take_out(uint64_t address) {
    uint32_t *link = find(address), slot = *link;
    if (slot) *link = links[slot].next;
    return slot;
}

// A sampled block stands for as many as the inverse of its chance. Rounding that at random keeps sums
// unbiased.
static uint64_t draw_weight(uint64_t size) {
    double chance = -expm1(-(double)max_u64(size, 1) / (double)RUN->settings.sample_bytes);
    return (uint64_t)(1 / chance + drand48());
}

hot_inline void end_block(struct heap_event at, uint32_t slot, enum object_ending ending) {
    struct object *block = &OBJECTS[slot];
    if (RUN->settings.sample_bytes) channel_filter_add(channel, object_address(block), -1);
    heap_event_weight = object_weight(block);
    object_end(at, block, ending);
    heap_event_weight = 1;
    objects_return_slot(block);
}

// A block that is still at the address was freed by a function that is not interposed.
hot_inline struct object *begin_block(struct heap_event at, const struct event *event, uint64_t previous_id) {
    uint32_t stale = take_out(event->address);
    if (unlikely(stale)) end_block(at, stale, ENDING_FREED);
    struct object *block = objects_take_slot();
    uint64_t weight = heap_event_weight = RUN->settings.sample_bytes ? draw_weight(event->size) : 1;
    object_begin(at, block,
                 &(struct object_birth){OBJECT_HEAP, event->address, event->size,
                                        sites_at(at.stack, OBJECT_HEAP), previous_id, 0});
    heap_event_weight = 1;
    if (unlikely(weight > 1)) object_extras(block)->weight = weight;
    if (unlikely(object_slot(block) >= capacity / BUCKETS_PER_SLOT)) grow(object_slot(block));
    insert(object_slot(block), event->address);
    return block;
}

void blocks_allocate(struct heap_event at, const struct event *event) { begin_block(at, event, 0); }

// With sampling, only the thread knows whether it has allocated anything since.
void blocks_free(struct heap_event at, const struct event *event) {
    uint32_t slot = take_out(event->address);
    if (!slot) return;
    if (RUN->settings.sample_bytes)
        THREADS[OBJECTS[slot].thread_id].latest_object_id =
            event->flags & EVENT_WAS_LATEST ? OBJECTS[slot].id : 0;
    end_block(at, slot, ENDING_FREED);
}

void blocks_begin_move(struct moving_block *moving, const struct event *event) {
    *moving = (struct moving_block){take_out(event->address), event->size, true};
}

void blocks_cancel_move(struct moving_block *moving) {
    if (moving->slot) insert(moving->slot, object_address(&OBJECTS[moving->slot]));
    *moving = (struct moving_block){0};
}

void blocks_end_move(struct heap_event at, struct moving_block *moving, const struct event *event) {
    uint32_t slot = moving->slot;
    const struct object *old = &OBJECTS[slot];
    const struct extras *extras = object_find_extras(old);
    const char *name = extras ? extras->name : NULL;
    uint64_t old_id = old->id, old_size = slot ? old->size : moving->usable_size;
    *moving = (struct moving_block){0};
    if (slot)
        end_block(at, slot,
                  event->address || event->flags & EVENT_GOES_ON ? ENDING_REALLOCATED : ENDING_FREED);
    if (!event->address) return sites_forget_realloc();
    struct object *block = begin_block(at, event, old_id);
    if (name) object_extras(block)->name = name;
    heap_event_weight = object_weight(block);
    sites_note_realloc(block->site_id, old_size, event->size);
    heap_event_weight = 1;
}

static bool holds(const struct object *object, uint64_t address) {
    return object->end && object->kind == OBJECT_HEAP &&
           address - object_address(object) < max_u64(object->size, 1);
}

// The nearest start below is tried first. Only a pointer deep into a block, or into none, takes a search of
// all slots, which with sampling are few.
struct object *blocks_around(uint64_t address) {
    enum { NEAR = 4096, ALIGNMENT = 8 };
    uint32_t slot = 0;
    for (uint64_t back = 0; !slot && back <= min_u64(NEAR, address); back += ALIGNMENT)
        slot = *find(round_down(address, ALIGNMENT) - back);
    if (slot) return holds(&OBJECTS[slot], address) ? &OBJECTS[slot] : NULL;
    for (struct object *object = OBJECTS + FIRST_SLOT, *end = OBJECTS + SLOT_COUNT; object < end; object++)
        if (holds(object, address)) return object;
    return NULL;
}

void blocks_fill_filter(void) {
    srand48((long)arch_ticks(false));
    for (uint32_t slot = FIRST_SLOT; RUN->settings.sample_bytes && slot < SLOT_COUNT; slot++)
        if (OBJECTS[slot].end && OBJECTS[slot].kind == OBJECT_HEAP)
            channel_filter_add(channel, object_address(&OBJECTS[slot]), 1);
}
