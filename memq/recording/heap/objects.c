#include "memq/recording/heap/objects.h"

#include "memq/recording/heap/heap.h"
#include "memq/recording/run/run.h"

_Static_assert(sizeof(struct object) == 64, "a slot is one cache line");

const struct extras *object_find_extras(const struct object *object) {
    if (likely(!(object->flags & OBJECT_HAS_EXTRAS))) return NULL;
    return (const struct extras *)map_get(&HEAP->extras, object->id);
}

void object_counts(const struct object *object, struct counts *counts) {
    const struct extras *extras = object_find_extras(object);
    *counts = extras ? extras->counts : (struct counts){0};
    for (int direction = READ; direction < DIRECTIONS; direction++) {
        counts->accesses[direction] += object->packed[direction] >> PACKED_BYTE_BITS;
        counts->bytes[direction] += object->packed[direction] % (1ULL << PACKED_BYTE_BITS);
    }
}

void object_describe(const struct object *object, struct object_record *record) {
    const struct extras *extras = object_find_extras(object);
    record->id = object->id;
    record->address = object_address(object);
    record->size = object->size;
    record->allocated_at = object->allocated_at;
    record->freed_at = 0;
    record->previous_id = object->previous_id;
    object_counts(object, &record->counts);
    record->bytes = (struct byte_states){0};
    record->name = extras ? extras->name : NULL;
    record->site_id = object->site_id;
    record->thread_id = object->thread_id;
    record->slot = object_slot(object);
    record->kind = object->kind;
    record->has_states = has_byte_states(object->kind) && !run_is_native();
}

uint64_t object_zeroed_bytes(const struct object *object) {
    if (object->flags & OBJECT_ZEROED) return object->size;
    const struct extras *extras = object_find_extras(object);
    return extras ? extras->zeroed_bytes : 0;
}

struct byte_states object_byte_states(const struct object *object) {
    return byte_states_count(object_address(object), object->end, object_zeroed_bytes(object));
}

struct wrapping object_wrapping(const struct object *object) {
    if (!(object->flags & OBJECT_IS_WRAPPED)) return (struct wrapping){0};
    const struct extras *extras = object_find_extras(object);
    return extras && extras->wrapping.header ? extras->wrapping : HEAP->usual_wrapping;
}
