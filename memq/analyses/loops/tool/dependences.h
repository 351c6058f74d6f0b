// Counts the dependences between iterations of a loop, and keeps their least and greatest distance.
//
// From an access to its counter is a chain of three loads, each of which tends to miss the cache. So events
// are queued, and each link of the chain is followed for the whole queue at once, with the misses
// overlapping. An event points to its scope and uses that scope's ring of iterations, so the queue must be
// drained before the scope ends or moves, or the ring wraps.
#pragma once

#include "memq/analyses/loops/state.h"
#include "memq/arch/arch.h"
#include "memq/recording/calls/calls.h"

extern struct dependence_queue {
    uint64_t count;
    struct dependence_event {
        uint64_t time;  // of the source
        const struct scope *scope;
        uint64_t iterations;  // that the scope had begun
        uint64_t serial;      // the sink's count
        uint64_t address;
        uint32_t sink;
        uint8_t kind;
        bool is_on_stack, has_read_value;
        uint32_t source, dependence;  // found while draining
    } events[QUEUE_LENGTH + DEPENDENCE_KINDS + 2];
} dependence_queue;

// Queues a dependence if the access at `time`, which lies in `scope`, was in an earlier iteration.
hot_inline void dependences_consider(uint64_t time, struct scope *scope, const struct data_ref *sink,
                                     enum dependence_kind kind, uint64_t address, bool is_stack_relative,
                                     bool has_read_value) {
    if (time >= scope->iteration_start) return;
    bool is_on_stack = is_stack_relative ||
                       ((address + STACK_RED_ZONE >= CALLS->lowest) & (address < LOOPS_STATE->stack->base));
    if ((accessor_at(time) == 0) | (is_on_stack & (address < scope->stack_floor))) return;
    scope->needs_cleanup = true;
    struct dependence_event *event = &dependence_queue.events[dependence_queue.count++];
    event->time = time;
    event->scope = scope;
    event->iterations = scope->iterations;
    event->serial = sink->count;
    event->sink = sink - REFS;
    event->kind = kind;
    event->address = address;
    event->has_read_value = has_read_value;
    event->is_on_stack = is_on_stack;
}

void dependences_drain(void);

// After this, the queue can take one event of each kind, and two more from rereads.h.
hot_inline void dependences_make_room(void) {
    if (unlikely(dependence_queue.count >= QUEUE_LENGTH)) dependences_drain();
}
