#include "memq/recording/heap/address_map.h"

#include "memq/recording/heap/heap.h"

static void narrow(struct span *span, uint64_t start, uint64_t end) {
    span->start = max_u64(span->start, start);
    span->end = min_u64(span->end, end);
}

struct object *address_map_search(enum object_kind kind, uint64_t address, struct span *span) {
    const struct range *below = ranges_floor(&LAYERS[kind], address);
    if (!below || address >= below->end) {
        const struct range *above = ranges_ceiling(&LAYERS[kind], address);
        narrow(span, below ? below->end : 0, above ? above->start : UINT64_MAX);
        return NULL;
    }
    if (!(below->value & LAYER_SLAB)) {
        narrow(span, below->start, below->end);
        return &OBJECTS[below->value];
    }
    struct slab_block block = address_map_slab_block(below, address);
    narrow(span, block.start, block.end);
    return block.object;
}

static bool holds(const struct object *object, uint64_t address) {
    return object->end && (address < object->end || address == object_address(object));
}

struct object *address_map_find(enum object_kind kind, uint64_t address) {
    struct object *object = address_map_search(kind, address, &(struct span){0, UINT64_MAX});
    return object && holds(object, address) ? object : NULL;
}

struct object *address_map_innermost(uint64_t address) {
    struct object *object = NULL;
    for (enum object_kind kind = 0; !object && kind < OBJECT_OTHER; kind++)
        object = address_map_find(kind, address);
    return object;
}

const struct object *address_map_with_id(uint64_t id, uint64_t address) {
    for (enum object_kind kind = 0; kind < OBJECT_OTHER; kind++) {
        const struct object *object = address_map_find(kind, address);
        if (object && object->id == id) return object;
    }
    return NULL;
}

bool address_map_is_thread_stack(uint64_t low, uint64_t high) {
    const struct range *stack = ranges_find(&LAYERS[OBJECT_STACK], low);
    return stack && high <= OBJECTS[stack->value].end;
}
