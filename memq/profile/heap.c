#include "memq/profile/heap.h"

#include "memq/profile/contents.h"
#include "memq/profile/pools.h"
#include "memq/profile/profile.h"

#define MAX_REQUEST (1ULL << 46)

// The host gives a larger block a mapping of its own, at a fresh address.
enum { MAX_QUARANTINED = 4 << 20 };

hot_inline struct heap_room take_small(uint64_t size) {
    unsigned class = slab_class(size);
    uint32_t *first = &PROFILE->slabs.first_vacant[class];
    if (unlikely(!*first) && !slabs_refill(class)) return (struct heap_room){0};
    struct object *slot = &OBJECTS[*first];
    *first = slot->next_vacant;
    struct cell *cell = shadow_cell(slot->slab_address);
    for (uint64_t offset = 0; offset < size; offset += GRANULE, cell++)
        cell->touched[READ] = cell->touched[WRITE] = 0;
    return (struct heap_room){slot->slab_address, slot};
}

static struct heap_room take_large(uint64_t size, uint64_t alignment, uint64_t headroom) {
    if (size > MAX_REQUEST || alignment > MAX_REQUEST) return (struct heap_room){0};
    quarantine_release_due();
    uint64_t address = heap_host_allocate(size + SLAB_SPARE + headroom, alignment);
    if (!address && size < DIRECTORY_LIMIT) {
        quarantine_flush();
        address = heap_host_allocate(size + SLAB_SPARE, alignment);
    }
    if (address) shadow_forget(address, address + size);
    return (struct heap_room){address, NULL};
}

hot_inline struct heap_room take_room(uint64_t size, uint64_t alignment, uint64_t headroom) {
    if (likely(size <= SLAB_MAX_REQUEST && alignment <= GRANULE)) return take_small(size);
    return take_large(size, alignment, headroom);
}

hot_inline struct object *begin_block(struct heap_room room, struct object_birth *birth, uint32_t location) {
    birth->kind = OBJECT_HEAP;
    birth->address = room.address;
    birth->origin = sites_at(location, OBJECT_HEAP);
    if (unlikely(!room.slot)) return placement_add(birth);
    birth->flags |= room.slot->flags & OBJECT_IN_SLAB;
    object_begin(room.slot, birth);
    return room.slot;
}

hot_inline struct heap_room room_of(struct object *object) {
    return (struct heap_room){object_address(object), object->flags & OBJECT_IN_SLAB ? object : NULL};
}

hot_inline struct heap_room end_block(struct object *object, enum object_ending ending) {
    struct heap_room room = room_of(object);
    if (unlikely(object->flags & OBJECT_IS_HOST)) pools_end_within(room.address, object->end);
    if (likely(room.slot))
        object_end(object, ending);
    else
        placement_remove(object, ending);
    return room;
}

static void release_large(uint64_t address, uint64_t size, uint64_t due) {
    shadow_forget(address, address + size);
    if (PROFILE->quarantine.volume && size <= MAX_QUARANTINED)
        quarantine_add(address, size, due, false);
    else
        heap_host_release(address);
}

hot_inline void release_room(struct heap_room room, uint64_t size) {
    uint64_t due = quarantine_count(&PROFILE->quarantine, size);
    if (likely(room.slot))
        slabs_release(room.slot, room.address, due);
    else
        release_large(room.address, size, due);
}

hot_inline uint64_t allocate(uint64_t size, uint64_t room_size, uint64_t alignment, bool zeroed,
                             uint32_t location) {
    struct heap_room room = take_room(room_size, alignment, 0);
    if (unlikely(!room.address)) return 0;
    if (zeroed) heap_host_zero(room.address, size);
    contents_renewed(room.address, room.address + size);
    begin_block(room, &(struct object_birth){.size = size, .flags = zeroed ? OBJECT_ZEROED : 0}, location);
    return room.address;
}

uint64_t heap_allocate(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location) {
    return allocate(size, size, alignment, zeroed, location);
}

struct object *heap_block_at(uint64_t address) {
    struct object *object = &OBJECTS[shadow_cell(address)->slot];
    if (unlikely(!object->end || object->kind != OBJECT_HEAP)) object = placement_find(OBJECT_HEAP, address);
    return object && object_address(object) == address && !(object->flags & OBJECT_IS_OBSERVED) ? object
                                                                                                : NULL;
}

static struct object *block_to_free(uint64_t address) {
    struct object *object = heap_block_at(address);
    if (unlikely(!object)) PROFILE->run.notices |= NOTICE_BAD_FREE;
    return object;
}

void heap_free(uint64_t address) {
    struct object *object = block_to_free(address);
    if (unlikely(!object)) return;
    uint64_t size = object->size;
    release_room(end_block(object, ENDING_FREED), size);
}

static unsigned class_of(const struct object *block) {
    return SLABS[shadow_chunk(object_address(block))].class;
}

uint64_t heap_capacity(const struct object *block) {
    return block->flags & OBJECT_IN_SLAB ? slab_block_size(class_of(block))
                                         : heap_host_capacity(object_address(block));
}

static bool fits_in_place(const struct object *object, uint64_t size) {
    if (object->flags & OBJECT_IN_SLAB)
        return size <= SLAB_MAX_REQUEST && slab_class(size) == class_of(object);
    uint64_t capacity = heap_capacity(object);
    return size <= capacity - SLAB_SPARE && size >= capacity / 2;
}

// Makes the bytes that a block gains in place untouched, and lets go of the shadow of those that it loses.
static void reset_difference(struct heap_room room, uint64_t old_size, uint64_t size) {
    uint64_t start = room.address + min_u64(old_size, size), end = room.address + max_u64(old_size, size);
    shadow_forget(start, end);
    if (room.slot) shadow_bind(round_down(start, GRANULE), end, object_slot(room.slot));
}

// A buffer may grow by a few bytes a million times, so this must take no time in proportion to its size. The
// block keeps its slot and its shadow, and the old object's record goes without byte states.
static struct heap_room resize_large(struct object *object, uint64_t size) {
    struct heap_room room = {object_address(object), object};
    uint64_t old_size = object->size;
    PROFILE->run.notices |= NOTICE_STATES_CAPPED;
    object_end(object, ENDING_RESIZED);
    windows_close_on(&OBJECTS[SLOT_OTHER]);
    ranges_find(&PROFILE->placement.layers[OBJECT_HEAP], room.address)->end = room.address + size;
    shadow_forget(room.address + min_u64(old_size, size), room.address + max_u64(old_size, size));
    return room;
}

// What a realloc's result takes over from the old block.
struct legacy {
    uint64_t id, address, size, zeroed;
    const char *name;
};

hot_inline struct legacy legacy_of(const struct object *object) {
    const struct annex *annex = object_find_annex(object);
    return (struct legacy){object->id, object_address(object), object->size, object_zeroed_bytes(object),
                           annex ? annex->name : NULL};
}

hot_inline uint64_t begin_heir(struct heap_room room, uint64_t size, const struct legacy *old,
                               uint32_t location) {
    struct object *object =
        begin_block(room, &(struct object_birth){.size = size, .previous_id = old->id}, location);
    if (old->zeroed) object_annex(object)->zeroed_bytes = min_u64(old->zeroed, size);
    if (old->name) object_annex(object)->name = old->name;
    sites_note_realloc(object->origin, old->size, size);
    if (unlikely(contents_observers)) contents_resized(room.address, size, old->address, old->size);
    return room.address;
}

// Returns the room that the block leaves.
static struct heap_room move_out(struct object *object, uint64_t to, uint64_t size) {
    uint64_t kept = min_u64(object->size, size);
    heap_host_copy(to, object_address(object), kept);
    shadow_copy_states(to, object_address(object), kept);
    return end_block(object, ENDING_REALLOCATED);
}

void heap_resize(struct object *block, uint64_t size, uint32_t location) {
    struct legacy old = legacy_of(block);
    struct heap_room room;
    if (old.size > CHUNK_SPAN && size && !(block->flags & OBJECT_IS_HOST)) {
        room = resize_large(block, size);
    } else {
        room = end_block(block, ENDING_REALLOCATED);
        reset_difference(room, old.size, size);
    }
    begin_heir(room, size, &old, location);
}

uint64_t heap_reallocate(uint64_t address, uint64_t size, uint64_t alignment, uint32_t location) {
    struct object *object = block_to_free(address);
    if (!object) return 0;
    if (!(address & (alignment - 1)) && fits_in_place(object, size))
        return heap_resize(object, size, location), address;
    struct legacy old = legacy_of(object);
    // Headroom keeps a buffer that grows in small steps from being copied at each.
    struct heap_room room = take_room(size, alignment, size > old.size ? size / 4 : 0);
    if (!room.address) return 0;
    release_room(move_out(object, room.address, size), old.size);
    return begin_heir(room, size, &old, location);
}

static uint64_t padded(uint64_t size, uint64_t padding) { return min_u64(size, MAX_REQUEST + 1) + padding; }

uint64_t heap_allocate_padded(uint64_t size, uint64_t padding, uint64_t alignment, bool zeroed,
                              uint32_t location) {
    return allocate(size, padded(size, padding), alignment, zeroed, location);
}

uint64_t heap_move(struct object *block, uint64_t size, uint64_t padding, uint64_t alignment,
                   uint32_t location, struct heap_room *left) {
    struct heap_room room = take_room(padded(size, padding), alignment, 0);
    if (!room.address) return 0;
    struct legacy old = legacy_of(block);
    *left = move_out(block, room.address, size);
    return begin_heir(room, size, &old, location);
}

struct heap_room heap_retire(struct object *block) {
    return end_block(block, ENDING_FREED);
}

void heap_release(struct heap_room room, uint64_t padded_size) { release_room(room, padded_size); }
