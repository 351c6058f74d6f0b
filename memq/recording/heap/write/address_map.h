// Puts objects at their addresses, and keeps the shadow's cache of them true.
#pragma once

#include "memq/recording/heap/write/objects.h"

// The innermost object at `address`, or the one in SLOT_OTHER. Fills the shadow's cache around it.
struct object *address_map_resolve(uint64_t address);

// The same, with the stretch around `address` that is wholly that object's; it may be empty.
struct object *address_map_extent(uint64_t address, struct span *span);

// Creates an object that is in no slab, on top of whatever its layer had there.
struct object *address_map_add(struct heap_event event, const struct object_birth *birth);

// If it lies within `outer`, which may be NULL, and is of its kind, then `outer` gets the bytes back at its
// end.
void address_map_nest(struct object *object, const struct object *outer);

// Ends such an object. The states of its bytes stay until the next heap or pool object there.
void address_map_remove(struct heap_event event, struct object *object, enum object_ending ending);

// A slab is `count` heap blocks of one size, side by side from `start`. They keep the slots from `first_slot`
// on, live or not, so that allocating one changes nothing here.
void address_map_add_slab(uint64_t start, uint32_t block_size, uint32_t count, uint32_t first_slot);
void address_map_remove_slab(uint64_t start);

// For a live block whose slab has been removed.
void address_map_keep_alone(struct object *block);

// The program runs on a stack at `sp`. Returns the id of the object that holds it, or 0.
uint64_t address_map_note_stack(uint64_t sp);
