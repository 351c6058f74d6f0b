#include "memq/tool/heap/heap.h"

#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/calls/write/contexts.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/run/run.h"
#include "memq/recording/shadow/write/shadow.h"
#include "memq/tool/heap/backing.h"
#include "memq/tool/heap/quarantine.h"
#include "memq/tool/heap/slab_memory.h"

#define MAX_REQUEST (1ULL << 46)

// Valgrind's allocator gives a larger block a mapping of its own, at a fresh address.
enum { MAX_QUARANTINED = 4 << 20 };

hot_inline struct block_memory take_small(uint64_t size) {
    unsigned class = slab_class(size);
    uint32_t *first = &slabs.first_vacant[class];
    if (unlikely(!*first) && !slabs_refill(class)) return (struct block_memory){0};
    struct object *slot = &OBJECTS[*first];
    *first = slot->next_vacant;
    struct cell *cell = shadow_cell(slot->slab_address);
    for (uint64_t offset = 0; offset < size; offset += GRANULE, cell++)
        cell->touched[READ] = cell->touched[WRITE] = 0;
    return (struct block_memory){slot->slab_address, slot};
}

static struct block_memory take_large(uint64_t size, uint64_t alignment, uint64_t headroom) {
    if (size > MAX_REQUEST || alignment > MAX_REQUEST) return (struct block_memory){0};
    quarantine_release_due();
    uint64_t address = backing_allocate(size + SLAB_SPARE + headroom, alignment);
    if (!address && size < DIRECTORY_LIMIT) {
        quarantine_flush();
        address = backing_allocate(size + SLAB_SPARE, alignment);
    }
    if (address) shadow_forget(address, address + size);
    return (struct block_memory){address, NULL};
}

hot_inline struct block_memory take_memory(uint64_t size, uint64_t alignment, uint64_t headroom) {
    if (likely(size <= SLAB_MAX_REQUEST && alignment <= GRANULE)) return take_small(size);
    return take_large(size, alignment, headroom);
}

static void release_alone(uint64_t address, uint64_t size, uint64_t due) {
    shadow_forget(address, address + size);
    if (slab_memory_has_remnant(address))
        slab_memory_end_remnant(address, size, due);
    else if (heap_quarantine.volume && size <= MAX_QUARANTINED)
        quarantine_add(address, size, due, QUARANTINED_BLOCK);
    else
        backing_release(address);
}

hot_inline void release_memory(struct block_memory memory, uint64_t size) {
    uint64_t due = quarantine_count(size);
    if (likely(memory.slot))
        slabs_release(memory.slot, memory.address, due);
    else
        release_alone(memory.address, size, due);
}

hot_inline struct heap_event allocation_at(uint32_t location, uint64_t size) {
    contexts_note_allocation(size);
    return event_at(location);
}

hot_inline uint64_t allocate(uint64_t size, uint64_t padded_size, uint64_t alignment, bool zeroed,
                             uint32_t location) {
    struct block_memory memory = take_memory(padded_size, alignment, 0);
    if (unlikely(!memory.address)) return 0;
    if (zeroed) backing_zero(memory.address, size);
    heap_record_allocation(allocation_at(location, size), memory, size, zeroed);
    return memory.address;
}

uint64_t heap_allocate(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location) {
    return allocate(size, size, alignment, zeroed, location);
}

struct object *heap_block_at(uint64_t address) {
    struct object *object = &OBJECTS[shadow_cell(address)->slot];
    if (unlikely(!object->end || object->kind != OBJECT_HEAP))
        object = address_map_find(OBJECT_HEAP, address);
    return object && object_address(object) == address && !(object->flags & OBJECT_IS_OBSERVED) ? object
                                                                                                : NULL;
}

static struct object *block_to_free(uint64_t address) {
    struct object *object = heap_block_at(address);
    if (unlikely(!object)) RUN->notices |= NOTICE_BAD_FREE;
    return object;
}

struct block_memory heap_retire(struct object *block) {
    struct block_memory memory = block_memory_of(block);
    heap_record_free(event_now(), block);
    return memory;
}

void heap_free(uint64_t address) {
    struct object *block = block_to_free(address);
    if (unlikely(!block)) return;
    uint64_t size = block->size;
    release_memory(heap_retire(block), size);
}

static unsigned class_of(const struct object *block) {
    return SLABS[shadow_chunk(object_address(block))].class;
}

uint64_t heap_capacity(const struct object *block) {
    if (block->flags & OBJECT_IN_SLAB) return slab_block_size(class_of(block));
    uint64_t address = object_address(block);
    return slab_memory_has_remnant(address) ? block->size : backing_capacity(address);
}

static bool fits_in_place(const struct object *object, uint64_t size) {
    if (object->flags & OBJECT_IN_SLAB)
        return size <= SLAB_MAX_REQUEST && slab_class(size) == class_of(object);
    uint64_t capacity = heap_capacity(object);
    return capacity >= SLAB_SPARE && size <= capacity - SLAB_SPARE && size >= capacity / 2;
}

void heap_resize(struct object *block, uint64_t size, uint32_t location) {
    heap_record_realloc(allocation_at(location, size), block, block_memory_of(block), size);
}

// Returns the memory that the block leaves.
static struct block_memory move(struct object *block, struct block_memory to, uint64_t size,
                                uint32_t location) {
    struct block_memory left = block_memory_of(block);
    backing_copy(to.address, left.address, min_u64(block->size, size));
    heap_record_realloc(allocation_at(location, size), block, to, size);
    return left;
}

uint64_t heap_reallocate(uint64_t address, uint64_t size, uint64_t alignment, uint32_t location) {
    struct object *block = block_to_free(address);
    if (!block) return 0;
    if (!(address & (alignment - 1)) && fits_in_place(block, size))
        return heap_resize(block, size, location), address;
    uint64_t old_size = block->size;
    // Headroom keeps a buffer that grows in small steps from being copied at each.
    struct block_memory memory = take_memory(size, alignment, size > old_size ? size / 4 : 0);
    if (memory.address) release_memory(move(block, memory, size, location), old_size);
    return memory.address;
}

static uint64_t padded(uint64_t size, uint64_t padding) { return min_u64(size, MAX_REQUEST + 1) + padding; }

uint64_t heap_allocate_padded(uint64_t size, uint64_t padding, uint64_t alignment, bool zeroed,
                              uint32_t location) {
    return allocate(size, padded(size, padding), alignment, zeroed, location);
}

uint64_t heap_move(struct object *block, uint64_t size, uint64_t padding, uint64_t alignment,
                   uint32_t location, struct block_memory *left) {
    struct block_memory memory = take_memory(padded(size, padding), alignment, 0);
    if (memory.address) *left = move(block, memory, size, location);
    return memory.address;
}

void heap_release(struct block_memory memory, uint64_t padded_size) { release_memory(memory, padded_size); }
