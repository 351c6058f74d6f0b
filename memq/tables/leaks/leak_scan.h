// The leak scan of a snapshot: the live heap and pool blocks, with what memq/reach says of them.
#pragma once

#include "memq/tables/leaks/roots.h"

struct leak_scan {
    ARRAY(struct keyed) blocks;  // by address, with their struct object; a block is known by its position
    ARRAY(struct keyed) by_id;   // with their entry in `blocks`
    struct reach_result result;  // empty when the program's memory could not be read
    ARRAY(char *) root_names;
    ARRAY(uint32_t) root_name_of;  // by block: a position in `root_names`, plus one; 0 for a lost block
};

// `scan` may be NULL.
const struct leak_scan *leak_scan_get(const struct snapshot *snapshot, struct picoql_scan *scan);

// Whether this snapshot has a scan with kinds, or can have one.
bool leak_scan_is_possible(const struct snapshot *snapshot);
