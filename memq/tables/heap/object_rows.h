// Walks and finds the objects that have rows: the live ones in their slots, and the records of freed ones.
//
// A `source` is either kind, told apart by where it lies in the arena.
#pragma once

#include "memq/recording/heap/objects.h"
#include "memq/tables/base/keys.h"
#include "memq/tables/base/snapshot.h"

static inline __attribute__((nonnull)) const struct object *live_object(const void *source) {
    return (uintptr_t)source - REGION_ADDRESS(REGION_OBJECTS) < REGION_SPAN ? source : NULL;
}

#define SOURCE_MEMBER(source, member)                                                                        \
    (live_object(source) ? live_object(source)->member : ((const struct object_record *)(source))->member)

static inline uint64_t source_address(const void *source) {
    return live_object(source) ? object_address(source) : ((const struct object_record *)source)->address;
}

// A walk over the sources whose id or address lies within bounds, and perhaps others.
struct object_search {
    const struct keyed *next, *end;  // with an index, or in `found`
    struct keyed found[8];
    size_t position;  // without one
    struct picoql_bounds addresses;
};

// Each is false when memory runs out. The first goes in order of id.
bool object_search_all_by_id(struct object_search *search, struct picoql_scan *scan);
bool object_search_id(struct object_search *search, struct picoql_scan *scan, uint64_t id);
bool object_search_addresses(struct object_search *search, struct picoql_scan *scan,
                             struct picoql_bounds bounds);

const void *object_search_next(struct object_search *search);

// All the sources, in order of id; or NULL when memory runs out.
const struct keyed *object_rows_by_id(const struct snapshot *snapshot, size_t *count);

// How many freed objects have no row.
uint64_t object_rows_dropped(void);
