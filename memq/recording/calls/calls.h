// The calls module: the calls that are open, their contexts, and the call graph with inclusive costs. This is
// the header for readers. Each stack (of a thread, a coroutine or a signal handler) has a shadow stack of its
// own, and only the frames of the running shadow stack accrue time.
#pragma once

#include "memq/recording/arena/map.h"
#include "memq/recording/arena/ranges.h"
#include "memq/recording/calls/contexts.h"
#include "memq/recording/code/code.h"

#define CALLS ROOT(struct calls, REGION_CALLS)
#define EDGES REGION(struct edge, REGION_EDGES)
#define EDGE_COUNT REGION_LENGTH(struct edge, REGION_EDGES)

// Most calls along an edge have the context of the one before. They are counted here alone, in one cache
// line, and given to that context when it changes.
struct recent_calls {
    uint64_t count;
    uint64_t
        leaf_instructions;  // of calls that opened no frame; they have been charged to the caller's context
    uint32_t caller_context, context;
};

struct edge {
    struct recent_calls recent;
    struct inclusive_time inclusive;  // Like the callee's, it lacks the recent leaves.
    struct function *callee;
    uint64_t tail_sp;  // where its innermost frame was opened by a jump
    uint64_t earlier_calls;
    uint32_t caller;  // 0 for the first function on a stack
} __attribute__((aligned(64)));

// Set in `caller_context` so that the next call does not match it.
#define CONTEXT_NOT_FINAL (1U << 31)

static inline uint64_t edge_calls(const struct edge *edge) {
    return edge->earlier_calls + edge->recent.count;
}

static inline uint64_t edge_instructions(const struct edge *edge, uint64_t now) {
    return inclusive_total(&edge->inclusive, now) + edge->recent.leaf_instructions;
}

static inline uint32_t recent_caller(const struct recent_calls *recent) {
    return recent->caller_context & ~CONTEXT_NOT_FINAL;
}

static inline void recent_calls_add(const struct recent_calls *recent, struct context *caller,
                                    struct context *callee) {
    callee->entries += recent->count;
    callee->instructions += recent->leaf_instructions;
    caller->instructions -= recent->leaf_instructions;
}

enum frame_kind {
    FRAME_CALL,
    FRAME_TAIL,
    FRAME_BINDER,  // the dynamic linker, resolving a stub before it jumps to the real callee
    FRAME_RAISED,  // its function moved the stack pointer above its return address, so any return is its own
    FRAME_INTERPRETED,  // has the `sp` and `edge` of the machine's frame under it, and its own line as
                        // `location`
};

struct frame {
    uint64_t sp;         // at entry, so the address of the return address
    uint64_t opened_in;  // a generation of stack_writes.h; 0 if it may use what was written before
    struct edge *edge;
    union {
        uint64_t outer_tail_sp;  // what to restore in the edge, for FRAME_TAIL
        struct {
            uint32_t function, instructions;
        } stub;                        // the one being resolved, for FRAME_BINDER
        struct function *interpreted;  // for FRAME_INTERPRETED
    };
    uint32_t location;  // of the call
    uint32_t context;   // in which its code now runs
    uint32_t kind : 3;  // enum frame_kind
    // Both are of this call and those outside it, and are 0 until a backtrace needs them.
    uint32_t path : 29;  // see code/stacks.h
    uint32_t prefix;     // see write/backtrace.h
};

// Where a signal found the program.
struct interruption {
    uint64_t sp;
    uint64_t pending;    // the call; see write/calls.h
    uint64_t frame_end;  // of the signal frame
    uint32_t location;
};

struct shadow_stack {
    struct frame *frames;  // the first is a sentinel
    struct frame *top;     // out of date while this is the running shadow stack
    uint32_t capacity;
    bool is_native;   // the one that its thread began with
    uint64_t serial;  // from 1; a shadow stack can have the memory of one that has ended
    uint64_t base;    // the stack pointer when it began
    uint64_t end;     // the same, or above the kernel's signal frame
    uint64_t lowest;  // the stack pointer at its deepest; likewise out of date
    uint64_t suspended_sp;
    uint64_t left_in;                  // the generation in which it last stopped running
    uint64_t host_id;                  // of the object that held its stack when it began
    const struct edge *begun_in;       // the call that was innermost on the stack that was left for this one
    struct shadow_stack *interrupted;  // by the signal whose handler this shadow stack runs
    struct interruption interruption;
    struct activation *activations;  // see write/interpreted.c
    uint32_t activation_capacity;
    uint32_t import_depth;  // of the frame that began the latest outermost import
};

struct calls {
    // The running shadow stack's, kept here for the hot path.
    struct frame *top;
    struct frame *last;
    uint64_t lowest;

    uint64_t charged_at;  // the clock up to which instructions have been given to contexts
    uint32_t context_limit;
    uint32_t left_context;  // whose code runs on from `left_at` although its frame is gone, or 0
    uint64_t left_at;
    struct map omitted_allocs, omitted_bytes;  // of the calls that have no context, by function

    struct shadow_stack *running;
    uint64_t stub;            // the function id of the stub that ran last
    uint64_t binding_stub;    // and of the last one that led to the dynamic linker
    struct ranges suspended;  // coroutines, by the part of the stack that they use
};
