#include "memq/recording/heap/write/blocks.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/heap/write/pools.h"
#include "memq/recording/heap/write/sites.h"
#include "memq/recording/heap/write/timeline.h"
#include "memq/recording/run/run.h"
#include "memq/recording/shadow/write/contents.h"
#include "memq/recording/shadow/write/shadow.h"

struct heap_hooks heap_hooks;

void heap_init(uint32_t keep_freed) {
    ARENA_ADD_ROOT(struct heap, REGION_HEAP);
    arena_extend(REGION_SITES, sizeof(struct site));
    FREED->capacity = keep_freed;
    objects_init();
    timeline_init();
}

hot_inline struct object *begin_block(struct heap_event event, struct block_memory memory,
                                      struct object_birth *birth) {
    birth->kind = OBJECT_HEAP;
    birth->address = memory.address;
    birth->site_id = sites_at(event.stack, OBJECT_HEAP);
    if (unlikely(!memory.slot)) return address_map_add(event, birth);
    birth->flags |= memory.slot->flags & OBJECT_IN_SLAB;
    object_begin(event, memory.slot, birth);
    return memory.slot;
}

hot_inline void end_block(struct heap_event event, struct object *block, enum object_ending ending) {
    if (unlikely(block->flags & OBJECT_IS_HOST)) pools_end_within(event, object_address(block), block->end);
    if (likely(block->flags & OBJECT_IN_SLAB))
        object_end(event, block, ending);
    else
        address_map_remove(event, block, ending);
}

void heap_record_allocation(struct heap_event event, struct block_memory memory, uint64_t size,
                            bool is_zeroed) {
    contents_renewed(memory.address, memory.address + size);
    begin_block(event, memory, &(struct object_birth){.size = size, .flags = is_zeroed ? OBJECT_ZEROED : 0});
}

void heap_record_free(struct heap_event event, struct object *block) {
    end_block(event, block, ENDING_FREED);
}

void heap_record_reuse(struct heap_event event, struct object *block) {
    struct block_memory memory = block_memory_of(block);
    struct object_birth birth = {.size = block->size, .flags = block->flags & OBJECT_ZEROED};
    end_block(event, block, ENDING_FREED);
    begin_block(event, memory, &birth);
}

// Makes the bytes that a block gains in place untouched, and lets go of the shadow of those that it loses.
static void reset_difference(struct block_memory memory, uint64_t old_size, uint64_t size) {
    uint64_t start = memory.address + min_u64(old_size, size), end = memory.address + max_u64(old_size, size);
    shadow_forget(start, end);
    if (memory.slot) shadow_bind(round_down(start, GRANULE), end, object_slot(memory.slot));
}

// A buffer may grow by a few bytes a million times, so this must take no time in proportion to its size. The
// block keeps its slot and its shadow, and the old object's record goes without byte states.
static void resize_large(struct heap_event event, struct object *block, uint64_t size) {
    uint64_t address = object_address(block), old_size = block->size;
    RUN->notices |= NOTICE_STATES_CAPPED;
    object_end(event, block, ENDING_RESIZED);
    object_flush_accesses(&OBJECTS[SLOT_OTHER]);
    ranges_find(&LAYERS[OBJECT_HEAP], address)->end = address + size;
    reset_difference((struct block_memory){address, NULL}, old_size, size);
}

void heap_record_realloc(struct heap_event event, struct object *block, struct block_memory memory,
                         uint64_t size) {
    const struct extras *extras = object_find_extras(block);
    const char *name = extras ? extras->name : NULL;
    uint64_t old_address = object_address(block), old_size = block->size, zeroed = object_zeroed_bytes(block);
    struct object_birth birth = {.size = size, .previous_id = block->id};
    if (memory.address != old_address) {
        shadow_copy_states(memory.address, old_address, min_u64(old_size, size));
        end_block(event, block, ENDING_REALLOCATED);
    } else if (old_size > CHUNK_SPAN && size && !(block->flags & OBJECT_IS_HOST)) {
        resize_large(event, memory.slot = block, size);
    } else {
        end_block(event, block, ENDING_REALLOCATED);
        reset_difference(memory, old_size, size);
    }
    block = begin_block(event, memory, &birth);
    if (zeroed) object_extras(block)->zeroed_bytes = min_u64(zeroed, size);
    if (name) object_extras(block)->name = name;
    sites_note_realloc(block->site_id, old_size, size);
    if (unlikely(contents_observers)) contents_resized(memory.address, size, old_address, old_size);
}
