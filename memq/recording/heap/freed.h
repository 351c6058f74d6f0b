// The freed objects that keep a row: the latest, in a ring, and the largest, with their byte states.
#pragma once

#include "memq/recording/heap/objects.h"

#define RECENT REGION(struct object_record, REGION_RECENT)
#define RECENT_COUNT REGION_LENGTH(struct object_record, REGION_RECENT)

enum { LARGEST_KEPT = 1000, MAX_KEPT_RUNS = 2048 };

struct large_record {
    struct object_record record;
    uint64_t number;  // of the frees before it
    struct byte_run *runs;
    uint32_t run_count;
    struct byte_run last_run;  // when they add up to less than the size, only this is known of the rest
};

struct freed {
    uint64_t count;
    uint32_t capacity;  // of the ring
    uint32_t next;
    uint64_t size_to_beat;  // plus one, so that 0 lets every object in
    uint32_t largest_count;
    uint16_t by_size[LARGEST_KEPT];  // a min-heap of indices into `largest`
    struct large_record largest[LARGEST_KEPT];
};

// Numbers the places for records, for what is kept beside them.
static inline uint32_t freed_position(const struct freed *freed, const struct object_record *record) {
    uint64_t index = ((uintptr_t)record - (uintptr_t)freed->largest) / sizeof *freed->largest;
    return index < LARGEST_KEPT ? index : LARGEST_KEPT + (uint64_t)(record - RECENT);
}

// Whether the ring has a record of this object too.
static inline bool freed_is_recent(const struct freed *freed, const struct large_record *large) {
    return large->number + freed->capacity >= freed->count;
}
