// A byte's state: who wrote it last, and which flows have read it since.
//
// Most bytes share their state with many others, so states are interned and the shadow holds their ids. What
// a read makes of one is a transition, which is worked out once and then cached.
#pragma once

#include "memq/analyses/flow/state.h"
#include "memq/recording/arena/write/private_region.h"

enum { NO_STATE = 0, TRANSITION_CACHE_BITS = 16 };

// One end of a flow: a function, and the thread that runs it.
union endpoint {
    struct {
        uint32_t function, thread;
    };
    uint64_t both;
};

struct transition {
    uint64_t from;  // transition_key
    union endpoint consumer;
    uint32_t next;  // the same state again if this flow has already read the byte at this address
    bool is_fresh;
    struct flow *flow;
    uint64_t *thread_bytes;
} __attribute__((aligned(CACHE_LINE)));

#define TRANSITIONS PRIVATE_REGION(struct transition, REGION_TRANSITIONS)

hot_inline uint64_t transition_key(uint32_t state, uint32_t storage) {
    return (uint64_t)storage << 32 | state;
}

// The only place where that transition can be cached.
hot_inline struct transition *transition_slot(uint64_t key, union endpoint consumer) {
    return &TRANSITIONS[(key + (consumer.both << 16)) * 0x9e3779b97f4a7c15 >> (64 - TRANSITION_CACHE_BITS)];
}

hot_inline bool transition_matches(const struct transition *transition, uint64_t key,
                                   union endpoint consumer) {
    return transition->from == key && transition->consumer.both == consumer.both;
}

void byte_states_init(void);

uint32_t byte_state_written_by(union endpoint producer);

// The same state at another address, where no flow has counted the byte yet.
uint32_t byte_state_moved(uint32_t state);

// What a read does to a state. The result lasts until the next call.
const struct transition *byte_state_transition(uint32_t state, uint32_t storage, union endpoint consumer);
