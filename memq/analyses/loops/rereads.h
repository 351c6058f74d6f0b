// Keeps a write after a read from being lost when the writing iteration reads first, as in `p[i] += p[i +
// 1]`.
//
// A byte remembers only its last read. So a read that replaces one of an earlier pass leaves a mark in its
// own stamp, which names the outermost loop where that happened by counting loops inwards from the level that
// holds the last write. The replaced read also goes into a small cache, which gives the next write its
// instruction and distance, and covers the loops further in.
#ifndef MEMQ_ANALYSES_LOOPS_REREADS_H
#define MEMQ_ANALYSES_LOOPS_REREADS_H

#include "memq/analyses/loops/state.h"

enum { MAX_REREAD_MARK = 7, REPLACED_READS = 512 };

extern struct replaced_read {
    uint64_t address, stamp;
} replaced_reads[1 + REPLACED_READS];  // The first takes what is not to be kept.

static inline uint64_t replaced_read_index(uint64_t address) {
    return 1 + (address ^ address / REPLACED_READS) % REPLACED_READS;
}

static inline uint64_t reread_mark_of(uint64_t stamp) {
    return stamp & (uint64_t)MAX_REREAD_MARK << ACTOR_BITS;
}

// The mark for a read that follows the one at `stamp`. `reader` holds that one, and `writer` the last write.
hot_inline uint64_t reread_mark(uint64_t address, uint64_t stamp, const struct level *reader,
                                const struct level *writer) {
    uint64_t mark = reread_mark_of(stamp), here = (uint64_t)(reader->nesting - writer->nesting) << ACTOR_BITS;
    // Whether the read was in this pass is as good as random, so nothing here branches.
    uint64_t is_replaced = -(uint64_t)(stamp < reader->pass_began);
    mark &= -(uint64_t)(mark <= here);
    replaced_reads[replaced_read_index(address) & is_replaced] = (struct replaced_read){address, stamp};
    return mark | (min_u64(here, (uint64_t)MAX_REREAD_MARK << ACTOR_BITS) & is_replaced & -(uint64_t)!mark);
}

// Notes the dependences of a write on the reads that the one at `stamp`, which is marked, replaced.
void rereads_consider(uint64_t address, uint64_t stamp, struct level *writer, const struct tap *sink);

#endif
