#include "memq/recording/heap/write/mappings.h"

#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/heap/write/pools.h"
#include "memq/recording/heap/write/sites.h"
#include "memq/recording/shadow/write/shadow.h"

static struct object *add_mapping(struct heap_event event, uint64_t start, uint64_t end, uint32_t site,
                                  uint64_t previous_id) {
    return address_map_add(event, &(struct object_birth){.kind = OBJECT_MMAP,
                                                         .address = start,
                                                         .size = end - start,
                                                         .site_id = site,
                                                         .previous_id = previous_id});
}

static struct object *first_within(enum object_kind kind, uint64_t start, uint64_t end) {
    const struct range *range = ranges_first_overlap(&LAYERS[kind], start, end);
    return range ? &OBJECTS[range->value] : NULL;
}

static void add_remainder(struct heap_event event, const struct object_record *whole, uint64_t start,
                          uint64_t end) {
    if (start >= end) return;
    struct object *remainder = add_mapping(event, start, end, whole->site_id, 0);
    if (whole->name) object_extras(remainder)->name = whole->name;
}

// A mapping's size is the one requested, but the kernel takes whole pages.
static void cut_mappings(struct heap_event event, uint64_t start, uint64_t end) {
    end = round_up(end, ARENA_PAGE);
    for (struct object *object; (object = first_within(OBJECT_MMAP, start, end));) {
        struct object_record whole;
        object_describe(object, &whole);
        address_map_remove(event, object, ENDING_FREED);
        add_remainder(event, &whole, whole.address, start);
        add_remainder(event, &whole, end, whole.address + whole.size);
    }
}

// A segment outlives the loss of a part, as when a program remaps some of its own data.
void mappings_end_segments(struct heap_event event, uint64_t start, uint64_t end) {
    for (struct object *object; (object = first_within(OBJECT_GLOBAL, start, end));) {
        bool is_inside = object_address(object) >= start && object->end <= end;
        start = object->end;
        if (is_inside) address_map_remove(event, object, ENDING_FREED);
    }
}

struct object *mappings_map(struct heap_event event, uint64_t start, uint64_t size, uint64_t previous_id) {
    pools_end_within(event, start, start + size);
    cut_mappings(event, start, start + size);
    struct object *mapping =
        add_mapping(event, start, start + size, sites_at(event.stack, OBJECT_MMAP), previous_id);
    TIMELINE->peak_mapped_bytes = max_u64(TIMELINE->peak_mapped_bytes, HEAP->mapped_bytes);
    return mapping;
}

void mappings_unmap(struct heap_event event, uint64_t start, uint64_t end) {
    pools_end_within(event, start, end);
    mappings_end_segments(event, start, end);
    cut_mappings(event, start, end);
    if (!ranges_first_overlap(&LAYERS[OBJECT_HEAP], start, end)) shadow_forget(start, end);
}

struct object *mappings_add_segment(struct heap_event event, uint64_t start, uint64_t size) {
    for (struct object *stale; (stale = first_within(OBJECT_GLOBAL, start, start + size));)
        address_map_remove(event, stale, ENDING_FREED);
    return address_map_add(event, &(struct object_birth){
                                      .kind = OBJECT_GLOBAL,
                                      .address = start,
                                      .size = size,
                                      .site_id = PSEUDO_SITE(OBJECT_GLOBAL),
                                  });
}
