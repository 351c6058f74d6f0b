#include "memq/recording/heap/write/objects.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/heap/write/freed.h"
#include "memq/recording/heap/write/sites.h"
#include "memq/recording/run/run.h"
#include "memq/recording/shadow/write/shadow.h"

enum { MAX_NAMES = 1 << 20, MAX_NAMES_WHEN_SAMPLING = 10000 };

static uint32_t first_vacant;
static struct map names;  // by a hash of the text

void objects_init(void) {
    objects_add_slots(FIRST_SLOT);
    OBJECTS[SLOT_OTHER] = (struct object){
        .end = UINT64_MAX, .kind = OBJECT_OTHER, .site_id = PSEUDO_SITE(OBJECT_OTHER), .id = UINT64_MAX};
}

uint32_t objects_add_slots(uint32_t count) {
    arena_extend(REGION_OBJECT_TAGS, count * sizeof(uint32_t));
    return object_slot(arena_extend(REGION_OBJECTS, count * sizeof(struct object)));
}

struct object *objects_take_slot(void) {
    uint32_t slot = first_vacant;
    if (!slot) return &OBJECTS[objects_add_slots(1)];
    first_vacant = OBJECTS[slot].next_vacant;
    return &OBJECTS[slot];
}

void objects_return_slot(struct object *object) {
    object->next_vacant = first_vacant;
    first_vacant = object_slot(object);
}

void object_begin(struct heap_event event, struct object *object, const struct object_birth *birth) {
    *object = (struct object){
        .site_id = birth->site_id,
        .thread_id = event.thread,
        .size = birth->size,
        .kind = birth->kind,
        .flags = birth->flags,
        .id = ++HEAP->last_object_id,
        .allocated_at = event.time,
        .previous_id = birth->previous_id,
    };
    OBJECT_TAGS[object_slot(object)] = object->id;
    if (is_real_site(birth->site_id)) sites_note_allocation(event, object);
    publish_fence();
    object->end = birth->address + birth->size;
}

static void drop_extras(struct object *object) {
    struct extras *extras = object_extras(object);
    if (extras->uniform_chunk) shadow_release_uniform(extras->uniform_chunk);
    map_remove(&HEAP->extras, object->id);
    arena_release(extras, sizeof *extras);
}

void object_end(struct heap_event event, struct object *object, enum object_ending ending) {
    if (unlikely(object->flags & OBJECT_HOLDS_STACK))
        ranges_erase(&STACK_WRITES->retired, object_address(object), object->end);
    object_flush_accesses(object);
    struct object_record record;
    object_describe(object, &record);
    record.freed_at = event.time;
    record.slot = SLOT_NONE;
    if (unlikely(ending == ENDING_RESIZED)) record.has_states = false;
    if (record.has_states) record.bytes = object_byte_states(object);
    object->end = 0;
    publish_fence();
    if (is_real_site(record.site_id))
        sites_note_free(event, &record, ending != ENDING_FREED, object->flags & OBJECT_IS_HOST);
    freed_keep(&record);
    if (unlikely(object->flags & OBJECT_HAS_EXTRAS)) drop_extras(object);
}

struct extras *object_extras(struct object *object) {
    uint64_t *extras = map_at(&HEAP->extras, object->id);
    if (!*extras) *extras = (uint64_t)arena_allocate(sizeof(struct extras));
    object->flags |= OBJECT_HAS_EXTRAS;
    return (struct extras *)*extras;
}

void object_count(struct object *object, enum direction direction, uint64_t accesses, uint64_t bytes) {
    uint64_t sum;
    if (!(accesses >> (64 - PACKED_BYTE_BITS)) && bytes <= accesses * PACKED_MAX_ACCESS &&
        !__builtin_add_overflow(object->packed[direction], accesses << PACKED_BYTE_BITS | bytes, &sum)) {
        object->packed[direction] = sum;
        return;
    }
    struct counts *counts = &object_extras(object)->counts;
    object_counts(object, counts);
    object->packed[READ] = object->packed[WRITE] = 0;
    counts->accesses[direction] += accesses;
    counts->bytes[direction] += bytes;
}

// Names are shared, since a program may give the same one to every block that it makes.
const char *objects_intern(const char *name, size_t length) {
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++) hash = hash_mix(hash, name[i]);
    if (names.count >= (RUN->settings.sample_bytes ? MAX_NAMES_WHEN_SAMPLING : MAX_NAMES) &&
        !map_get(&names, hash | 1)) {
        RUN->notices |= NOTICE_NAMES_CAPPED;
        return NULL;
    }
    uint64_t *text = map_at(&names, hash | 1);
    if (!*text) *text = (uint64_t)arena_text(name, length);
    return (const char *)*text;
}

void object_set_wrapping(struct object *object, struct wrapping wrapping) {
    struct wrapping *usual = &HEAP->usual_wrapping;
    if (!wrapping.header) return;
    if (!usual->header) *usual = wrapping;
    object->flags |= OBJECT_IS_WRAPPED;
    if (wrapping.header != usual->header || wrapping.trailer != usual->trailer)
        object_extras(object)->wrapping = wrapping;
}
