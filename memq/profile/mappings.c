#include "memq/profile/mappings.h"

#include "memq/profile/pools.h"
#include "memq/profile/profile.h"

static struct object *add_mapping(uint64_t start, uint64_t end, uint32_t site, uint64_t previous_id) {
    return placement_add(&(struct object_birth){.kind = OBJECT_MMAP,
                                                .address = start,
                                                .size = end - start,
                                                .origin = site,
                                                .previous_id = previous_id});
}

static struct object *first_within(enum object_kind kind, uint64_t start, uint64_t end) {
    const struct range *range = ranges_first_overlap(&PROFILE->placement.layers[kind], start, end);
    return range ? &OBJECTS[range->value] : NULL;
}

static void add_remainder(const struct object_record *whole, uint64_t start, uint64_t end) {
    if (start >= end) return;
    struct object *remainder = add_mapping(start, end, whole->origin, 0);
    if (whole->name) object_annex(remainder)->name = whole->name;
}

// A mapping's size is the one requested, but the kernel takes whole pages.
static void cut_mappings(uint64_t start, uint64_t end) {
    end = round_up(end, ARENA_PAGE);
    for (struct object *object; (object = first_within(OBJECT_MMAP, start, end));) {
        struct object_record whole;
        object_describe(object, &whole);
        placement_remove(object, ENDING_FREED);
        add_remainder(&whole, whole.address, start);
        add_remainder(&whole, end, whole.address + whole.size);
    }
}

// A segment outlives the loss of a part, as when a program remaps some of its own data.
static void end_segments(uint64_t start, uint64_t end) {
    for (struct object *object; (object = first_within(OBJECT_GLOBAL, start, end));) {
        bool is_inside = object_address(object) >= start && object->end <= end;
        start = object->end;
        if (is_inside) placement_remove(object, ENDING_FREED);
    }
}

struct object *mappings_map(uint64_t start, uint64_t size, uint64_t previous_id, uint32_t location) {
    pools_end_within(start, start + size);
    cut_mappings(start, start + size);
    struct object *mapping = add_mapping(start, start + size, sites_at(location, OBJECT_MMAP), previous_id);
    PROFILE->timeline.peak_mapped_bytes =
        max_u64(PROFILE->timeline.peak_mapped_bytes, PROFILE->heap.mapped_bytes);
    return mapping;
}

void mappings_unmap(uint64_t start, uint64_t end) {
    pools_end_within(start, end);
    end_segments(start, end);
    cut_mappings(start, end);
    if (!ranges_first_overlap(&PROFILE->placement.layers[OBJECT_HEAP], start, end)) shadow_forget(start, end);
}

struct object *mappings_add_segment(uint64_t start, uint64_t size) {
    for (struct object *stale; (stale = first_within(OBJECT_GLOBAL, start, start + size));)
        placement_remove(stale, ENDING_FREED);
    return placement_add(&(struct object_birth){
        .kind = OBJECT_GLOBAL,
        .address = start,
        .size = size,
        .origin = ORIGIN_OF_KIND(OBJECT_GLOBAL),
    });
}
