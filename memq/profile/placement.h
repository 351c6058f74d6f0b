// Which object holds an address. Each kind of object has a layer of disjoint ranges, and the first layer
// that covers an address wins. The shadow caches the answers.
#ifndef MEMQ_PROFILE_PLACEMENT_H
#define MEMQ_PROFILE_PLACEMENT_H

#include "memq/profile/objects.h"
#include "memq/profile/ranges.h"

// A range's value is a slot, or in the heap's layer this bit with a slab's class and first slot.
#define PLACEMENT_SLAB (1ULL << 63)

struct placement {
    struct ranges layers[OBJECT_OTHER];
};

// The innermost object at `address`, or the one in SLOT_OTHER. Fills the shadow's cache around it.
struct object *placement_resolve(uint64_t address);

// The same, with the stretch around `address` that is wholly that object's; it may be empty.
struct object *placement_extent(uint64_t address, struct span *span);

// The object of one kind that holds `address`, or NULL. An empty one holds its own address.
struct object *placement_find(enum object_kind kind, uint64_t address);

// The innermost object that holds `address`, or NULL.
struct object *placement_innermost(uint64_t address);

// Creates an object that is in no slab, on top of whatever its layer had there.
struct object *placement_add(const struct object_birth *birth);

// If it lies within `outer`, which may be NULL, and is of its kind, then `outer` gets the bytes back at its
// end.
void placement_nest(struct object *object, const struct object *outer);

// Ends such an object. The states of its bytes stay until the next heap or pool object there.
void placement_remove(struct object *object, enum object_ending ending);

// The program runs on a stack at `sp`. Returns the id of the object that holds it, or 0.
uint64_t placement_note_stack(uint64_t sp);

// The object with `id`, if that is live and holds `address`; else NULL.
const struct object *placement_with_id(uint64_t id, uint64_t address);

// Whether both addresses lie in one thread's stack.
bool placement_is_thread_stack(uint64_t low, uint64_t high);

#endif
