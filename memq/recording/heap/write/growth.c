#include "memq/recording/heap/write/growth.h"

#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/heap/write/sites.h"
#include "memq/recording/run/threads.h"

static uint64_t grown_id;      // of the latest block that a container moved to
static uint64_t successor_id;  // the same, or of a later one that doubled another site's block

// Points the whole chain at `first`, which keeps chains short.
static void link_chain(uint32_t id, uint32_t first) {
    while (id && id != first) {
        uint32_t next = SITES[id].family_parent;
        SITES[id].family_parent = first;
        id = next;
    }
}

void growth_join_families(uint32_t one, uint32_t other) {
    uint32_t first = min_u64(sites_family(one), sites_family(other));
    link_chain(one, first);
    link_chain(other, first);
}

// Whether one piece of code made both blocks and is now freeing the old one, though for different callers:
// the stacks agree up to a call that is still open.
static bool is_same_grower(const struct stack *old, const struct stack *new) {
    uint32_t limit = min_u64(min_u64(old->depth, new->depth), STACK_EXACT_DEPTH), depth = 0;
    while (depth < limit && old->locations[depth] == new->locations[depth]) depth++;
    if (depth == limit || depth < 2) return depth == limit;
    return heap_hooks.is_call_open && heap_hooks.is_call_open(new->locations[depth]);
}

static void flushed_counts(struct object *object, struct counts *counts) {
    object_flush_accesses(object);
    object_counts(object, counts);
}

// A container moves to a block only once, however many others are freed while that is the latest.
static bool has_taken_over(struct object *successor, const struct object_record *old) {
    if (successor->id < old->id || successor->id == grown_id) return false;
    struct counts counts;
    flushed_counts(successor, &counts);
    return 2 * counts.bytes[WRITE] >= old->size &&
           (successor->site_id == old->site_id ||
            is_same_grower(&STACKS[SITES[old->site_id].stack], &STACKS[SITES[successor->site_id].stack]));
}

hot_inline bool is_larger_of_same_call(const struct object *object, const struct object_record *old) {
    return object->end && object->size > old->size && is_real_site(object->site_id) &&
           SITES[object->site_id].first_of_call == SITES[old->site_id].first_of_call;
}

// The larger block to which a container has just moved from `old`, or NULL. That is its thread's latest
// block, unless the elements allocated as they were put there. Then only a doubling is evidence enough.
hot_inline const struct object *successor_of(const struct object_record *old, struct object *latest,
                                             struct site *first_of_call) {
    struct object *sibling = &OBJECTS[first_of_call->latest_slot];
    first_of_call->latest_slot = SLOT_NONE;
    if (2 * old->counts.bytes[READ] < old->size) return NULL;
    if (unlikely(is_larger_of_same_call(latest, old)) && has_taken_over(latest, old)) return latest;
    bool has_doubled = sibling->size == 2 * old->size && is_larger_of_same_call(sibling, old);
    return unlikely(has_doubled) && has_taken_over(sibling, old) ? sibling : NULL;
}

static void note_growth(const struct object_record *old, const struct object *successor) {
    struct site *site = &SITES[successor->site_id];
    successor_id = grown_id = successor->id;
    site->container_growths++;
    site->container_copied_bytes += old->size;
    if (successor->id <= HEAP->peak_object_id) SITES[old->site_id].outgrown_at_peak += old->size;
    if (successor->site_id != old->site_id) growth_join_families(old->site_id, successor->site_id);
}

static void note_doubling(const struct object_record *old, struct object *doubled) {
    if (!doubled->end || doubled->id < old->id || !is_real_site(doubled->site_id)) return;
    if (doubled->id == successor_id) return;
    struct site *site = &SITES[doubled->site_id];
    struct counts counts;
    flushed_counts(doubled, &counts);
    if (2 * min_u64(old->counts.bytes[READ], counts.bytes[WRITE]) < old->size) return;
    successor_id = doubled->id;
    site_catch_up_with_peak(site);
    site->doublings.count++;
    site->doublings.bytes += old->size;
    site->doublings.from = old->site_id;
    if (doubled->id <= HEAP->peak_object_id) site->doublings.bytes_at_peak += old->size;
}

bool growth_note_free(struct heap_event event, const struct object_record *record) {
    struct object *latest = &OBJECTS[THREADS[event.thread].latest_slot];
    const struct object *successor =
        successor_of(record, latest, &SITES[SITES[record->site_id].first_of_call]);
    if (unlikely(successor)) {
        note_growth(record, successor);
        return true;
    }
    if (unlikely(latest->size - 2 * record->size < record->size / 8 + 1)) note_doubling(record, latest);
    return false;
}
