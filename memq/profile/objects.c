#include "memq/profile/objects.h"

#include "memq/profile/byte_states.h"
#include "memq/profile/profile.h"

enum { MAX_NAMES = 1 << 20 };

_Static_assert(sizeof(struct object) == 64, "a slot is one cache line");

void objects_init(void) {
    objects_add_slots(FIRST_SLOT);
    OBJECTS[SLOT_OTHER] = (struct object){
        .end = UINT64_MAX, .kind = OBJECT_OTHER, .origin = ORIGIN_OF_KIND(OBJECT_OTHER), .id = UINT64_MAX};
}

uint32_t objects_add_slots(uint32_t count) {
    arena_extend(REGION_FIRST_WINDOWS, count * sizeof(uint32_t));
    arena_extend(REGION_OBJECT_TAGS, count * sizeof(uint32_t));
    return object_slot(arena_extend(REGION_OBJECTS, count * sizeof(struct object)));
}

struct object *objects_take_slot(void) {
    uint32_t slot = PROFILE->objects.first_vacant;
    if (!slot) return &OBJECTS[objects_add_slots(1)];
    PROFILE->objects.first_vacant = OBJECTS[slot].next_vacant;
    return &OBJECTS[slot];
}

void objects_return_slot(struct object *object) {
    object->next_vacant = PROFILE->objects.first_vacant;
    PROFILE->objects.first_vacant = object_slot(object);
}

void object_begin(struct object *object, const struct object_birth *birth) {
    *object = (struct object){
        .origin = birth->origin,
        .thread_id = PROFILE->threads.running,
        .size = birth->size,
        .kind = birth->kind,
        .flags = birth->flags,
        .id = ++PROFILE->objects.last_id,
        .allocated_at = PROFILE->clock,
        .previous_id = birth->previous_id,
    };
    OBJECT_TAGS[object_slot(object)] = object->id;
    if (is_site(birth->origin)) sites_note_allocation(object);
    publish_fence();
    object->end = birth->address + birth->size;
}

static void drop_annex(struct object *object) {
    struct annex *annex = object_annex(object);
    if (annex->uniform_chunk) shadow_release_uniform(annex->uniform_chunk);
    map_remove(&PROFILE->objects.annexes, object->id);
    arena_release(annex, sizeof *annex);
}

void object_end(struct object *object, enum object_ending ending) {
    if (unlikely(object->flags & OBJECT_HOLDS_STACK))
        ranges_erase(&STACK_WRITES->retired, object_address(object), object->end);
    if (unlikely(object->flags & OBJECT_HAS_WINDOWS)) windows_close_on(object);
    struct object_record record;
    object_describe(object, &record);
    record.freed_at = PROFILE->clock;
    record.slot = SLOT_NONE;
    if (unlikely(ending == ENDING_RESIZED)) record.has_states = false;
    if (record.has_states) byte_states_count(object, &record.bytes);
    object->end = 0;
    publish_fence();
    if (is_site(record.origin))
        sites_note_free(&record, ending != ENDING_FREED, object->flags & OBJECT_IS_HOST);
    freed_keep(&record);
    if (unlikely(object->flags & OBJECT_HAS_ANNEX)) drop_annex(object);
}

const struct annex *object_find_annex(const struct object *object) {
    if (likely(!(object->flags & OBJECT_HAS_ANNEX))) return NULL;
    return (const struct annex *)map_get(&PROFILE->objects.annexes, object->id);
}

struct annex *object_annex(struct object *object) {
    uint64_t *annex = map_at(&PROFILE->objects.annexes, object->id);
    if (!*annex) *annex = (uint64_t)arena_allocate(sizeof(struct annex));
    object->flags |= OBJECT_HAS_ANNEX;
    return (struct annex *)*annex;
}

static void unpack(const struct object *object, enum direction direction, struct counts *counts) {
    counts->accesses[direction] += object->packed[direction] >> PACKED_BYTE_BITS;
    counts->bytes[direction] += object->packed[direction] % (1ULL << PACKED_BYTE_BITS);
}

void object_count(struct object *object, enum direction direction, uint64_t accesses, uint64_t bytes) {
    uint64_t sum;
    if (!(accesses >> (64 - PACKED_BYTE_BITS)) && bytes <= accesses * PACKED_MAX_ACCESS &&
        !__builtin_add_overflow(object->packed[direction], accesses << PACKED_BYTE_BITS | bytes, &sum)) {
        object->packed[direction] = sum;
        return;
    }
    struct counts *counts = &object_annex(object)->counts;
    unpack(object, direction, counts);
    object->packed[direction] = 0;
    counts->accesses[direction] += accesses;
    counts->bytes[direction] += bytes;
}

// Names are shared, since a program may give the same one to every block that it makes.
const char *objects_intern(const char *name, size_t length) {
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++) hash = hash_mix(hash, name[i]);
    struct map *names = &PROFILE->objects.names;
    if (names->count >= MAX_NAMES && !map_get(names, hash | 1)) {
        PROFILE->run.notices |= NOTICE_NAMES_CAPPED;
        return NULL;
    }
    uint64_t *text = map_at(names, hash | 1);
    if (!*text) *text = (uint64_t)arena_text(name, length);
    return (const char *)*text;
}

void object_counts(const struct object *object, struct counts *counts) {
    const struct annex *annex = object_find_annex(object);
    *counts = annex ? annex->counts : (struct counts){0};
    unpack(object, READ, counts);
    unpack(object, WRITE, counts);
    if (unlikely(object->flags & OBJECT_HAS_WINDOWS)) windows_add_hits(object, counts);
}

void object_describe(const struct object *object, struct object_record *record) {
    const struct annex *annex = object_find_annex(object);
    record->id = object->id;
    record->address = object_address(object);
    record->size = object->size;
    record->allocated_at = object->allocated_at;
    record->freed_at = 0;
    record->previous_id = object->previous_id;
    object_counts(object, &record->counts);
    record->bytes = (struct byte_states){0};
    record->name = annex ? annex->name : NULL;
    record->origin = object->origin;
    record->thread_id = object->thread_id;
    record->slot = object_slot(object);
    record->kind = object->kind;
    record->has_states = has_byte_states(object->kind);
}

uint64_t object_zeroed_bytes(const struct object *object) {
    if (object->flags & OBJECT_ZEROED) return object->size;
    const struct annex *annex = object_find_annex(object);
    return annex ? annex->zeroed_bytes : 0;
}

void object_set_wrapping(struct object *object, struct wrapping wrapping) {
    struct wrapping *usual = &PROFILE->objects.usual_wrapping;
    if (!wrapping.header) return;
    if (!usual->header) *usual = wrapping;
    object->flags |= OBJECT_IS_WRAPPED;
    if (wrapping.header != usual->header || wrapping.trailer != usual->trailer)
        object_annex(object)->wrapping = wrapping;
}

struct wrapping object_wrapping(const struct object *object) {
    if (!(object->flags & OBJECT_IS_WRAPPED)) return (struct wrapping){0};
    const struct annex *annex = object_find_annex(object);
    return annex && annex->wrapping.header ? annex->wrapping : PROFILE->objects.usual_wrapping;
}
