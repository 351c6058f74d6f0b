// What a row of `leaks` has beyond its object.
#pragma once

#include "memq/tables/base/snapshot.h"

struct leak {
    struct picoql_value kind, held_by, root, retained_bytes;
};

// `block` is one of the snapshot's leak scan, which must be there already.
struct leak leaks_describe(const struct snapshot *snapshot, uint32_t block);
