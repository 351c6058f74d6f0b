// Finds a write-after-read dependence even when the writing iteration reads the byte first, as in
// `p[i]+=p[i+1]`.
//
// A byte remembers only its last read. When a read replaces one from an earlier iteration, it therefore sets
// a tag in its own timestamp. The tag names the outermost loop where that happened, as a number of loops
// inside the scope of the last write. The replaced read also goes into a small cache, from which the next
// write gets its instruction and distance, and the dependences of loops further in.
#pragma once

#include "memq/analyses/loops/state.h"

enum { MAX_REREAD_TAG = 7, REPLACED_READS = 512 };

extern struct replaced_read {
    uint64_t address, time;
} replaced_reads[1 + REPLACED_READS];  // Element 0 takes the reads that need not be kept.

static inline uint64_t replaced_read_index(uint64_t address) {
    return 1 + (address ^ address / REPLACED_READS) % REPLACED_READS;
}

static inline uint64_t reread_tag_of(uint64_t time) {
    return time & (uint64_t)MAX_REREAD_TAG << ACCESSOR_BITS;
}

// The tag for a read that follows the one at `time`, which lies in `reader`. The last write lies in `writer`.
hot_inline uint64_t reread_tag(uint64_t address, uint64_t time, const struct scope *reader,
                               const struct scope *writer) {
    uint64_t tag = reread_tag_of(time), here = (uint64_t)(reader->loop_depth - writer->loop_depth)
                                               << ACCESSOR_BITS;
    // Whether the read was in this iteration is as good as random, so nothing here branches.
    uint64_t is_replaced = -(uint64_t)(time < reader->iteration_start);
    tag &= -(uint64_t)(tag <= here);
    replaced_reads[replaced_read_index(address) & is_replaced] = (struct replaced_read){address, time};
    return tag | (min_u64(here, (uint64_t)MAX_REREAD_TAG << ACCESSOR_BITS) & is_replaced & -(uint64_t)!tag);
}

// Queues the dependences of a write on the reads that the tagged read at `time` replaced.
void rereads_consider(uint64_t address, uint64_t time, struct scope *writer, const struct data_ref *sink);
