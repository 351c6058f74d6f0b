#include "memq/recording/heap/write/address_map.h"

#include "memq/arch/arch.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/shadow/write/shadow.h"

static struct object *search_layers(uint64_t address, struct span *span) {
    struct object *object = NULL;
    for (enum object_kind kind = 0; !object && kind < OBJECT_OTHER; kind++)
        object = address_map_search(kind, address, span);
    return object ? object : &OBJECTS[SLOT_OTHER];
}

static void cache(struct object *object, uint64_t address, struct span span) {
    if (span.end - span.start == CHUNK_SPAN && !has_byte_states(object->kind) &&
        shadow_bind_uniform(address, object_slot(object), &object_extras(object)->uniform_chunk))
        return;
    // An access checks only the object's end, so a last granule that is cut short otherwise is left out.
    shadow_bind(span.start, span.end >= object->end ? span.end : round_down(span.end, GRANULE),
                object_slot(object));
}

struct object *address_map_resolve(uint64_t address) {
    struct object *object = &OBJECTS[shadow_cell(address)->slot];
    if (address < object->end) return object;
    if (object->flags & OBJECT_IN_SLAB) return &OBJECTS[SLOT_OTHER];
    // No program can use these addresses; only a load that Valgrind optimised away gets here.
    if (address >= USER_ADDRESS_LIMIT) return &OBJECTS[SLOT_OTHER];

    struct span span = {round_down(address, CHUNK_SPAN), round_down(address, CHUNK_SPAN) + CHUNK_SPAN};
    object = search_layers(address, &span);
    if (address >= object->end) return &OBJECTS[SLOT_OTHER];
    cache(object, address, span);
    return object;
}

struct object *address_map_extent(uint64_t address, struct span *span) {
    struct object *object = &OBJECTS[shadow_cell(address)->slot];
    *span = (struct span){0, UINT64_MAX};
    if (object->kind == OBJECT_HEAP && !(object->flags & OBJECT_IS_HOST) && address < object->end)
        span->start = object_address(object);
    else
        object = search_layers(address, span);
    span->end = min_u64(span->end, object->end);
    if (address < span->end) return object;
    *span = (struct span){address, address};
    return &OBJECTS[SLOT_OTHER];
}

// An empty heap block owns a byte, so that it can be found when it is freed.
static uint64_t claimed_end(const struct object *object) {
    return object->end + (object->kind == OBJECT_HEAP && !object->size);
}

// A heap that memq replaces is never in a mapping of the program's, so such a block covers no other object.
// Returns the flags that the new object inherits.
static unsigned cover(const struct object_birth *birth) {
    unsigned flags = 0;
    enum object_kind kind = birth->kind;
    uint64_t start = birth->address, end = start + birth->size;
    object_flush_accesses(&OBJECTS[SLOT_OTHER]);
    if (kind == OBJECT_HEAP && !(birth->flags & OBJECT_IS_OBSERVED)) return flags;
    for (enum object_kind lower = kind; lower < OBJECT_OTHER; lower++) {
        struct span piece = {start, start};
        for (uint64_t address = start; address < end; address = piece.end) {
            piece.end = end;
            struct object *covered = address_map_search(lower, address, &piece);
            if (!covered || !covered->end) continue;
            object_flush_accesses(covered);
            if (has_byte_states(kind)) covered->flags |= OBJECT_IS_HOST;
            flags |= covered->flags & OBJECT_HOLDS_STACK;
        }
    }
    return flags;
}

struct object *address_map_add(struct heap_event event, const struct object_birth *birth) {
    unsigned inherited = cover(birth);
    struct object *object = objects_take_slot();
    object_begin(event, object, birth);
    object->flags |= inherited;
    ranges_paint(&LAYERS[birth->kind], birth->address, claimed_end(object), object_slot(object));
    shadow_unbind(birth->address, object->end);
    return object;
}

void address_map_nest(struct object *object, const struct object *outer) {
    if (!outer || outer->kind != object->kind || object->end > outer->end) return;
    struct extras *extras = object_extras(object);
    extras->outer_slot = object_slot(outer);
    extras->outer_id = outer->id;
}

void address_map_remove(struct heap_event event, struct object *object, enum object_ending ending) {
    struct ranges *layer = &LAYERS[object->kind];
    uint64_t start = object_address(object), end = claimed_end(object);
    const struct extras *extras = object_find_extras(object);
    const struct object *outer = extras ? &OBJECTS[extras->outer_slot] : &OBJECTS[SLOT_NONE];
    bool uncovers = extras && outer->end && outer->id == extras->outer_id;

    uint64_t from = start;
    for (struct range *range; (range = ranges_first_overlap(layer, from, end));) {
        from = range->end;
        if (range->value != object_slot(object)) continue;
        if (uncovers)
            range->value = object_slot(outer);
        else
            ranges_remove(layer, range->start);
    }
    shadow_unbind(start, end);
    object_end(event, object, ending);
    objects_return_slot(object);
}

void address_map_add_slab(uint64_t start, uint32_t block_size, uint32_t count, uint32_t first_slot) {
    ranges_paint(&LAYERS[OBJECT_HEAP], start, start + count * block_size,
                 LAYER_SLAB | (uint64_t)block_size << 32 | first_slot);
    object_flush_accesses(&OBJECTS[SLOT_OTHER]);
}

void address_map_remove_slab(uint64_t start) { ranges_remove(&LAYERS[OBJECT_HEAP], start); }

void address_map_keep_alone(struct object *block) {
    block->flags &= ~OBJECT_IN_SLAB;
    ranges_insert(&LAYERS[OBJECT_HEAP], object_address(block), claimed_end(block), object_slot(block));
    uint64_t spare = round_up(claimed_end(block), GRANULE);
    if (spare % CHUNK_SPAN) shadow_unbind(spare, spare + GRANULE);
}

uint64_t address_map_note_stack(uint64_t sp) {
    struct object *innermost = NULL;
    for (enum object_kind kind = 0; kind < OBJECT_OTHER; kind++) {
        struct object *object = address_map_find(kind, sp - 1);
        if (!innermost) innermost = object;
        if (!object || object->flags & OBJECT_HOLDS_STACK) continue;
        object_flush_accesses(object);
        object->flags |= OBJECT_HOLDS_STACK | (has_byte_states(kind) ? OBJECT_IS_HOST : 0);
    }
    return innermost ? innermost->id : 0;
}
