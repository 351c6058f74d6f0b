// Counts the dependences between passes of a loop, and keeps their least and greatest distance.
//
// They are queued, for the same reason as in node_flows.h. A queued one refers to its level and that level's
// history, so the queue must be drained before those end, move or come round.
#ifndef MEMQ_ANALYSES_LOOPS_DEPENDENCES_H
#define MEMQ_ANALYSES_LOOPS_DEPENDENCES_H

#include "memq/analyses/loops/state.h"
#include "memq/arch/arch.h"
#include "memq/recording/calls/calls.h"

extern struct dependence_queue {
    uint64_t count;
    struct sighting {
        uint64_t stamp;  // of the source
        const struct level *level;
        uint64_t passes;  // that the level had begun
        uint64_t serial;  // the sink's count
        uint64_t address;
        uint32_t sink;
        uint8_t kind;
        bool is_on_stack, has_read_value;
        uint32_t source, dependence;  // found while draining
    } sightings[QUEUE_LENGTH + DEPENDENCE_KINDS + 2];
} dependence_queue;

// Until then there is room for one of each kind, and for those of rereads.h.
hot_inline bool dependences_is_full(void) { return dependence_queue.count >= QUEUE_LENGTH; }

// Queues a dependence if `stamp`, which `level` holds, is of an earlier pass.
hot_inline void dependences_consider(uint64_t stamp, struct level *level, const struct tap *sink,
                                     enum dependence_kind kind, uint64_t address, bool is_stack_relative,
                                     bool has_read_value) {
    if (stamp >= level->pass_began) return;
    bool is_on_stack = is_stack_relative ||
                       ((address + STACK_RED_ZONE >= CALLS->lowest) & (address < LOOPS_STATE->ladder->base));
    if ((stamp_actor(stamp) == 0) | (is_on_stack & (address < level->floor))) return;
    level->needs_care = true;
    struct sighting *sighting = &dependence_queue.sightings[dependence_queue.count++];
    sighting->stamp = stamp;
    sighting->level = level;
    sighting->passes = level->passes;
    sighting->serial = sink->count;
    sighting->sink = sink - TAPS;
    sighting->kind = kind;
    sighting->address = address;
    sighting->has_read_value = has_read_value;
    sighting->is_on_stack = is_on_stack;
}

void dependences_drain(void);

#endif
