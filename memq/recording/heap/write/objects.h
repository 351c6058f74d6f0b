// Begins, changes and ends objects in their slots. Where they lie is the business of address_map.h.
#pragma once

#include "memq/recording/heap/write/event.h"

void objects_init(void);

// Adds `count` vacant slots in a row, and returns the first.
uint32_t objects_add_slots(uint32_t count);

struct object *objects_take_slot(void);
void objects_return_slot(struct object *object);

struct object_birth {
    enum object_kind kind;
    uint64_t address, size;
    uint32_t site_id;
    uint64_t previous_id;
    unsigned flags;
};

// Fills a vacant slot with a new object, and charges its site.
void object_begin(struct heap_event event, struct object *object, const struct object_birth *birth);

enum object_ending {
    ENDING_FREED,
    ENDING_REALLOCATED,  // Its byte states go on in the new block, and are not yet its site's.
    ENDING_RESIZED,      // The same, and counting them for its record would take too long.
};

// Makes the slot vacant, after adding its figures to the site and keeping a record.
void object_end(struct heap_event event, struct object *object, enum object_ending ending);

// Creates the extras, unless the object has one.
struct extras *object_extras(struct object *object);

// Counts accesses of any size.
void object_count(struct object *object, enum direction direction, uint64_t accesses, uint64_t bytes);

// Closes its windows. Must come before the recorder reads its counts, and before its bytes change owner or
// state.
hot_inline void object_flush_accesses(struct object *object) {
    if (unlikely(object->flags & OBJECT_HAS_WINDOWS)) heap_hooks.flush_accesses(object);
}

// A lasting copy of a name that the program gave, or NULL once there are too many.
const char *objects_intern(const char *name, size_t length);

// A wrapping without a header is not kept.
void object_set_wrapping(struct object *object, struct wrapping wrapping);
