// Classifies each cache line that several threads used as shared, falsely shared or contended.
#pragma once

#include "memq/analyses/flow/state.h"

// The bytes of a line that some threads use.
struct overlap {
    uint64_t used, used_twice, written;
    uint64_t threads, writes;
    const struct line_use *top_writer;  // the one that writes most
};

struct line_sharing {
    struct overlap whole;             // of all accesses
    struct overlap steady;            // of the steady accesses, by the threads that made all of theirs
    bool has_two_allocating_threads;  // for the blocks of those accesses
};

struct line_sharing line_sharing_of(const struct shared_line *shared);

static inline bool is_shared(const struct overlap *overlap) {
    return overlap->threads > 1 && overlap->written;
}

static inline bool is_falsely_shared(const struct overlap *overlap) {
    return is_shared(overlap) && !(overlap->written & overlap->used_twice);
}

// Whether the threads keep busy on bytes of their own. Blocks from different threads do not count: they are
// neighbours under memq's allocator, but would not be under one with an arena per thread.
static inline bool is_contended(const struct line_sharing *sharing) {
    return is_falsely_shared(&sharing->steady) && !sharing->has_two_allocating_threads;
}
