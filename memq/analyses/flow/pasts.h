// A byte's past: who wrote it last, and which flows have read it since.
//
// Most bytes share their past with many others, so pasts are interned and the shadow holds their ids. What a
// read makes of one is a step, which is worked out once and then cached.
#ifndef MEMQ_ANALYSES_FLOW_PASTS_H
#define MEMQ_ANALYSES_FLOW_PASTS_H

#include "memq/analyses/flow/state.h"

enum { NO_PAST = 0, STEP_CACHE_BITS = 16 };

// A function, as some thread runs it.
union party {
    struct {
        uint32_t function, thread;
    };
    uint64_t both;
};

struct step {
    uint64_t from;  // step_key
    union party consumer;
    uint32_t next;  // the same past again if this flow has already read the byte at this address
    bool is_fresh;
    struct flow *flow;
    uint64_t *thread_bytes;
} __attribute__((aligned(CACHE_LINE)));

extern struct step step_cache[1 << STEP_CACHE_BITS];

hot_inline uint64_t step_key(uint32_t past, uint32_t carrier) { return (uint64_t)carrier << 32 | past; }

// The only place where that step can be cached.
hot_inline struct step *step_slot(uint64_t key, union party consumer) {
    return &step_cache[(key + (consumer.both << 16)) * 0x9e3779b97f4a7c15 >> (64 - STEP_CACHE_BITS)];
}

hot_inline bool step_is(const struct step *step, uint64_t key, union party consumer) {
    return step->from == key && step->consumer.both == consumer.both;
}

void pasts_init(void);

uint32_t past_written_by(union party producer);

// The same past at another address, where no flow has counted the byte yet.
uint32_t past_moved(uint32_t past);

// Lasts until the next call.
const struct step *past_step(uint32_t past, uint32_t carrier, union party consumer);

#endif
