// The rings, as the collector reads them, and the threads that write them.
#pragma once

#include "memq/common/array.h"
#include "memq/native/collector/blocks.h"
#include "memq/native/collector/stacks.h"

struct source {
    struct ring *ring;
    uint64_t tail, head;  // as far as this round reads
    uint32_t mask;
    uint32_t thread;  // its id, or 0 while the ring is free
    int tid;          // 0 until it runs
    bool is_ending;
    bool is_asking;  // It waits for the answer to `request`.
    struct event request;
    ARRAY(char) data;
    struct moving_block moving;
    struct span remapping;
    uint64_t remapping_id;
    interpreted_frames interpreted;  // for the next stack
    uint32_t stacks[CACHED_STACKS], lines[CACHED_STACKS];
};

extern struct source *sources[MAX_RINGS];
extern uint32_t source_count;

#define FOR_EACH_SOURCE(source)                                                                              \
    for (struct source **each_ = sources, *(source); each_ < sources + source_count && ((source) = *each_);  \
         each_++)

// Maps the rings that the program has added, up to `count` in all.
void sources_extend(uint32_t count);

// Forgets all rings, for a new channel.
void sources_clear(void);

// Records the events that have been published, in order of time. With `heads`, only those that each ring had
// by then. Call it inside the gate.
void sources_drain(const uint64_t *heads, uint32_t head_count);

void sources_answer(struct source *source, bool has_succeeded, int64_t value);
