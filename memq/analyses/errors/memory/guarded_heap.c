#include "memq/analyses/errors/memory/guarded_heap.h"

#include "memq/analyses/errors/memory/move_budget.h"
#include "memq/options/recorder.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/validity/write/validity.h"
#include "memq/tool/heap/heap.h"
#include "memq/tool/heap/quarantine.h"
#include "memq/tool/heap/slabs.h"

// Of tombstones, linked by `next_vacant`.
struct queue {
    uint32_t oldest, newest;
};

static struct {
    uint64_t red_zone, capacity, huge_size, bytes;
    struct queue usual, huge;        // The huge leave first, or one of them would flush out all the rest.
    struct ranges large_tombstones;  // of blocks outside the slabs
} quarantine;

static int64_t malloc_fill, free_fill;  // or -1

void guarded_init(uint64_t red_zone) {
    quarantine.red_zone = red_zone;
    quarantine.capacity = recorder_option("freelist-vol").number;
    quarantine.huge_size = recorder_option("freelist-big-blocks").number;
    malloc_fill = recorder_option("malloc-fill").number;
    free_fill = recorder_option("free-fill").number;
    heap_quarantine.volume = 0;
    move_budget_init();
}

// What a red zone needs beyond the spare bytes that every block has.
static uint64_t padding(void) { return max_u64(quarantine.red_zone, SLAB_SPARE) - SLAB_SPARE; }

static uint64_t weight(const struct object *tombstone) { return tombstone->size + SLAB_SPARE + padding(); }

static void release_oldest(struct queue *queue) {
    struct object *tombstone = &OBJECTS[queue->oldest];
    struct block_memory memory = {tombstone->slab_address,
                                  tombstone->flags & OBJECT_IN_SLAB ? tombstone : NULL};
    queue->oldest = tombstone->next_vacant;
    __builtin_prefetch(&OBJECTS[queue->oldest]);
    quarantine.bytes -= weight(tombstone);
    heap_release(memory, tombstone->size + padding());
    if (memory.slot) return;
    ranges_remove(&quarantine.large_tombstones, memory.address);
    objects_return_slot(tombstone);
}

// Only an allocation does this, so even a block that outweighs the quarantine stays for a while.
static void trim(void) {
    while (quarantine.bytes > quarantine.capacity)
        release_oldest(quarantine.huge.oldest ? &quarantine.huge : &quarantine.usual);
}

// `old` is what the block's slot held.
static void add_tombstone(struct block_memory memory, const struct object *old, uint32_t location) {
    struct object *tombstone = memory.slot ? memory.slot : objects_take_slot();
    *tombstone = (struct object){
        .site_id = old->site_id,
        .size = old->size,
        .flags = old->flags & OBJECT_IN_SLAB,
        .id = old->id,
        .slab_address = memory.address,
        .vacant_tag = calls_backtrace(location),
    };
    uint32_t slot = object_slot(tombstone);
    if (!memory.slot)
        ranges_insert(&quarantine.large_tombstones, memory.address,
                      memory.address + max_u64(tombstone->size, 1), slot);
    struct queue *queue = tombstone->size >= quarantine.huge_size ? &quarantine.huge : &quarantine.usual;
    *(queue->oldest ? &OBJECTS[queue->newest].next_vacant : &queue->oldest) = slot;
    queue->newest = slot;
    quarantine.bytes += weight(tombstone);
    if (unlikely(free_fill >= 0)) __builtin_memset((void *)memory.address, free_fill, old->size);
    validity_set(memory.address, memory.address + old->size, BYTE_INACCESSIBLE);
}

static void make_new(uint64_t start, uint64_t end) {
    if (unlikely(malloc_fill >= 0)) __builtin_memset((void *)start, malloc_fill, end - start);
    validity_set(start, end, BYTE_UNDEFINED);
}

uint64_t guarded_allocate(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location) {
    trim();
    uint64_t address = heap_allocate_padded(size, padding(), alignment, zeroed, location);
    if (address && zeroed) validity_set(address, address + size, BYTE_DEFINED);
    if (address && !zeroed) make_new(address, address + size);
    return address;
}

static bool fits_in_place(const struct object *block, uint64_t size, uint64_t alignment) {
    uint64_t capacity = heap_capacity(block);
    return object_address(block) % alignment == 0 && size >= capacity / 2 &&
           size <= capacity - SLAB_SPARE - padding();
}

static uint64_t resize_in_place(struct object *block, uint64_t size, uint32_t location) {
    uint64_t address = object_address(block), old_end = block->end;
    heap_resize(block, size, location);
    if (address + size > old_end)
        make_new(old_end, address + size);
    else
        validity_set(address + size, old_end, BYTE_INACCESSIBLE);
    ERRORS->reallocs_in_place++;
    return address;
}

uint64_t guarded_reallocate(struct object *block, uint64_t size, uint64_t alignment, uint32_t location) {
    trim();
    struct object old = *block;
    bool is_costly = min_u64(old.size, size) > SLAB_MAX_REQUEST && !(old.flags & OBJECT_IN_SLAB) &&
                     !move_budget_take(min_u64(old.size, size), location);
    if (is_costly && fits_in_place(block, size, alignment)) return resize_in_place(block, size, location);
    struct block_memory left;
    uint64_t address =
        is_costly ? heap_move(block, size, padding() + size / 4, alignment, location, &left) : 0;
    if (!address) address = heap_move(block, size, padding(), alignment, location, &left);
    if (!address) return 0;
    validity_copy(address, left.address, min_u64(old.size, size));
    if (size > old.size) make_new(address + old.size, address + size);
    add_tombstone(left, &old, location);
    return address;
}

void guarded_free(struct object *block, uint32_t location) {
    struct object old = *block;
    add_tombstone(heap_retire(block), &old, location);
}

struct error_block error_block_of(const struct object *slot) {
    if (!slot || !slot->id) return (struct error_block){0};
    struct error_block block = {.id = slot->id, .size = slot->size, .site = slot->site_id};
    block.address = slot->end ? object_address(slot) : slot->slab_address;
    block.free_stack = slot->end ? 0 : slot->vacant_tag;
    return block;
}

struct error_block guarded_block_around(uint64_t address) {
    const struct range *range = ranges_find(&LAYERS[OBJECT_HEAP], address);
    if (!range) range = ranges_find(&quarantine.large_tombstones, address);
    if (!range) return error_block_of(NULL);
    return error_block_of(range->value & LAYER_SLAB ? address_map_slab_block(range, address).object
                                                    : &OBJECTS[range->value]);
}
