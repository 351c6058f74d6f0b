// The leak scan of a snapshot: the live heap and pool blocks, with what memq/reach says of them.
#pragma once

#include "memq/recording/heap/objects.h"
#include "memq/tables/leaks/roots.h"

struct leak_scan {
    uint32_t block_count;
    uint32_t *slots;             // in order of address; a block is known by its position here
    struct reach_result result;  // empty when the program's memory could not be read
    ARRAY(char *) root_names;
    ARRAY(uint32_t) root_name_of;  // by block: a position in `root_names`, plus one; 0 for a lost block
};

static inline const struct object *leak_scan_object(const struct leak_scan *leaks, uint32_t block) {
    return &OBJECTS[leaks->slots[block]];
}

// `scan` may be NULL.
const struct leak_scan *leak_scan_get(const struct snapshot *snapshot, struct picoql_scan *scan);

// Whether this snapshot has a scan with kinds, or can have one.
bool leak_scan_is_possible(const struct snapshot *snapshot);
