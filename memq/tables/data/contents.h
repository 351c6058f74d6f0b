// Each site's waste that only the contents of its live blocks show.
#pragma once

#include "memq/common/array.h"
#include "memq/recording/heap/sites.h"
#include "memq/tables/base/snapshot.h"

struct site_contents {
    uint32_t site_id;
    bool is_read, has_states, has_vectors;
    uint64_t live_objects, live_bytes;
    uint64_t distinct_contents, duplicate_bytes, zero_bytes, unused_capacity_bytes;
    // For findings, which leave the bytes that were never written to `unwritten`.
    struct amount copies, zeros, emptied;
};

struct contents {
    ARRAY(struct site_contents) sites;  // by id
};

extern struct derived derived_contents;
