// What --collect=loops keeps in the arena. The tool writes it, and the server reads it.
//
// Time is counted in ticks: one passes whenever a call or an iteration begins. Each byte remembers the ticks
// of its last write and read (tool/shadow.h), and each open call or loop the tick at which it began
// (tool/scopes.h). Comparing them tells which working sets an access adds to, and which loop carries a
// dependence.
#pragma once

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/code/code.h"

enum {
    REGION_LOOPS_STATE = FIRST_REGION_OF(loops),
    REGION_LOOPS,
    REGION_LOOP_NODES,
    REGION_LOOP_REFS,
    REGION_LOOP_REF_INFO,
    REGION_LOOP_ACCESSORS,
    REGION_LOOP_DEPENDENCES,
    REGION_LOOP_FLOWS,
    REGION_LOOP_PAGE_TABLES,
    REGION_LOOP_SHADOW,  // see private_region.h
    REGION_LOOP_CACHES,  // likewise
};

#define LOOPS_STATE REGION(struct loops_state, REGION_LOOPS_STATE)
#define LOOPS REGION(struct loop, REGION_LOOPS)
#define NODES REGION(struct node, REGION_LOOP_NODES)
#define REFS REGION(struct data_ref, REGION_LOOP_REFS)
#define REF_INFO REGION(struct ref_info, REGION_LOOP_REF_INFO)
#define ACCESSORS REGION(struct accessor, REGION_LOOP_ACCESSORS)
#define DEPENDENCES REGION(struct dependence, REGION_LOOP_DEPENDENCES)
#define NODE_FLOWS REGION(struct node_flow, REGION_LOOP_FLOWS)

#define LOOP_COUNT REGION_LENGTH(struct loop, REGION_LOOPS)
#define NODE_COUNT REGION_LENGTH(struct node, REGION_LOOP_NODES)
#define REF_COUNT REGION_LENGTH(struct data_ref, REGION_LOOP_REFS)
#define ACCESSOR_COUNT REGION_LENGTH(struct accessor, REGION_LOOP_ACCESSORS)
#define DEPENDENCE_COUNT REGION_LENGTH(struct dependence, REGION_LOOP_DEPENDENCES)
#define NODE_FLOW_COUNT REGION_LENGTH(struct node_flow, REGION_LOOP_FLOWS)

enum {
    ACCESSOR_BITS = 22,
    MAX_ACCESSORS = 1 << ACCESSOR_BITS,
    MAX_NODE_FLOWS = 1 << 20,
    MAX_DEPENDENCES = 1 << 20,
    MAX_DISTANCE = 1 << 20,  // from here on, distances are not told apart
};

// A timestamp has a tick in its high bits and an accessor in its low bits, so it compares with a plain tick.
// The three bits between them are for tool/shadow.h and tool/rereads.h.
#define TICK ((uint64_t)MAX_ACCESSORS << 3)
#define LAST_TICK (-TICK)
#define UNKNOWN_TIME 0  // before every tick

static inline uint32_t accessor_at(uint64_t time) { return time % MAX_ACCESSORS; }

enum { QUEUE_LENGTH = 128, CACHE_LINE = 64 };

enum dependence_kind { RAW, WAR, WAW, DEPENDENCE_KINDS };

struct trips {
    uint64_t entries, iterations, min, max;
    uint64_t empty;  // entries with no iteration
};

static inline void trips_add(struct trips *trips, uint64_t iterations) {
    trips->min = trips->entries++ ? min_u64(trips->min, iterations) : iterations;
    trips->max = max_u64(trips->max, iterations);
    trips->iterations += iterations;
    trips->empty += !iterations;
}

struct loop {
    struct inclusive_time inclusive;
    struct trips trips;  // of the entries that have ended
    uint64_t span;       // their longest iterations, summed
    uint32_t function, parent, depth;
    uint32_t location;  // of the jump that stands for it
    uint32_t head_location;
    uint32_t recent_parent, recent_node;  // of its latest entry that had a node
    uint32_t number;                      // in its function's forest
    struct forest *forest;                // without the annotations
    bool makes_system_calls;
    bool was_aborted;           // by an exception, longjmp or exit
    bool has_read_accumulator;  // Other code used an accumulator in memory between two updates.
    bool was_partly_seen;       // Counting was turned off inside it.
    bool is_interleaved, has_lost_reads, has_lost_dependences;
    bool has_calls;
    bool is_in_loader;
    bool has_dependence[DEPENDENCE_KINDS];
};

// What this analysis adds to the context with the same id.
struct node {
    struct counts counts;
    uint64_t iterations, working_set;  // of the entries that have ended
    bool is_interleaved;               // Another thread or stack ran in it, so its working set may be off.
};

enum regularity { STRIDE_UNKNOWN, STRIDE_CONSTANT, STRIDE_VARIES };

// The step between successive addresses within one entry of a loop.
struct stride {
    uint64_t address, entry;  // the latest address, and the start of the scope that it was in
    int64_t bytes;
    enum regularity regularity;
};

#define NO_NODE UINT32_MAX

// A data reference: one load or store of one instruction, however many translations hold it.
struct data_ref {
    uint64_t count;
    uint64_t flushed;              // the part of `count` that has been added to a node's counts
    uint32_t node, accessor;       // of its latest access
    uint16_t guesses[DIRECTIONS];  // where scopes_enclosing last found the bytes' read and write
    uint16_t size;
    uint8_t mode;
    bool is_stack_relative : 1;
    bool tracks_stride : 1;  // It is in a loop, and its stride has not varied.
};

// The parts of a data reference that the hot path seldom needs. Both have the same index.
struct ref_info {
    uint32_t access_site;
    uint32_t loop : 31;  // the innermost of its own function
    bool is_in_loader : 1;
    // These are copied from the instruction's annotation.
    bool is_scalar, is_read_after;
    uint8_t reduction, may_be_returned;
    void (*record)(uint64_t address, struct data_ref *ref);  // skips the check of an accumulator
    struct stride stride;
    struct stride outer_stride;  // of the first access in each entry, within the loop around that
};

static inline void ref_add_pending(const struct data_ref *ref, struct counts *counts) {
    uint64_t pending = ref->count - ref->flushed;
    counts_record(counts, ref->mode, pending, pending * ref->size);
}

// A data reference in one node of the tree. This is what a byte remembers of who accessed it.
struct accessor {
    uint32_t ref, node;
};

struct dependence {
    uint64_t count;
    uint64_t latest;  // the sink's count when it was last found
    uint64_t address,
        frame;  // Where it was first found, and the CFA of the loop's function.
    uint32_t loop, source, sink;
    uint32_t min_distance, max_distance;
    uint8_t kind;
    bool is_off_stack;
    // For WAR, the source read a value from before the loop. For WAW, something read what the source wrote.
    bool has_read_value;
    bool is_ignored;  // It has a record only so that it is found as fast as the others.
} __attribute__((aligned(CACHE_LINE)));

struct node_flow {
    uint64_t bytes;
    uint32_t producer, consumer;
};

// A dynamic scope: an open call, or an open entry of a loop.
struct scope {
    uint64_t start, iteration_start;  // ticks
    // The sum of these from here to the top scope is the number of distinct bytes that this scope has
    // touched.
    int64_t new_bytes;
    uint64_t frame;  // the `sp` of its function's frame
    uint32_t function, loop;
    uint32_t node;               // the context in which its code runs
    uint32_t loop_depth;         // how many scopes up to and including this one are loops
    bool owns_node;              // or else the tree was full, and it shares the node with others
    bool is_in_test;             // the present iteration has not reached the body
    bool needs_cleanup;          // A queued dependence may point to it, or it has been suspended.
    bool is_recursive;           // A scope below it is an entry of the same loop.
    uint64_t iterations;         // begun so far, counting a last test at the top as one
    uint64_t iteration_clock;    // when the present iteration began, in this stack's instructions
    int64_t longest_iteration;   // of those that have ended
    uint64_t stack_floor;        // Below this address, the stack carries nothing across any open loop.
    uint64_t *iteration_starts;  // a ring of the latest ticks; later scopes at this depth reuse it
    uint64_t ring_size;
    uint64_t unused[3];  // A size that is a power of two makes indexing faster.
};

_Static_assert(sizeof(struct scope) == 128, "see `unused`");

// The open scopes of one thread, coroutine or signal handler. The first is a sentinel that is older than
// every access, and the one above the top is newer than every access.
struct scope_stack {
    struct scope *scopes;
    uint32_t depth, capacity;  // The top scope is at `depth`.
    uint32_t thread;
    uint64_t serial, base;  // of its shadow stack
    // The latest time at which an access from another stack may have hidden one from this, or been taken for
    // one.
    uint64_t interleaved_at;
    // The loops that had begun by these ticks are already marked for a system call, and for a read
    // accumulator.
    uint64_t system_call, accumulator_read;
    uint64_t suspended_at;  // in instructions
    bool is_aborting;       // The loops that the next move leaves did not end by a test of their own.
};

enum loops_notice {
    LOOPS_FLOWS_FULL = 1 << 0,
    LOOPS_DEPENDENCES_FULL = 1 << 1,
    LOOPS_EXHAUSTED = 1 << 2,  // Ticks or accessors ran out, so the shadow is no longer updated.
};

struct loops_state {
    struct scope *top;  // of the running stack
    struct scope_stack *stack;
    uint64_t tick;
    uint64_t thread_resumed;  // the tick at which the running thread took over from another
    uint64_t slept_at;        // the tick at which counting was last off, after some had been done
    uint64_t fast_since;      // Bytes last written before this tick take the general path.
    uint64_t clock;           // the latest that the code has reported
    uint32_t notices;
    uint32_t unread_functions;  // whose loops are not known
    struct map stacks;          // by the address of their struct shadow_stack
    struct map accessors, flows, dependences;
};

static inline void loops_review_fast_path(void) {
    bool is_off = ACCOUNTING->is_counting_off || LOOPS_STATE->notices & LOOPS_EXHAUSTED;
    LOOPS_STATE->fast_since =
        is_off ? UINT64_MAX : max_u64(LOOPS_STATE->thread_resumed, LOOPS_STATE->slept_at);
}

static inline void loops_exhaust(void) {
    LOOPS_STATE->notices |= LOOPS_EXHAUSTED;
    loops_review_fast_path();
}

static inline uint64_t scope_trips(const struct scope *scope) {
    return scope->iterations - scope->is_in_test;
}

// Signed, since a fault can set the clock back.
static inline int64_t scope_longest_iteration(const struct scope *scope, uint64_t clock) {
    int64_t present = clock - scope->iteration_clock;
    return present > scope->longest_iteration ? present : scope->longest_iteration;
}

static inline void loop_end_entry(struct loop *loop, const struct scope *scope, uint64_t clock) {
    trips_add(&loop->trips, scope_trips(scope));
    if (!scope->is_recursive) loop->span += scope_longest_iteration(scope, clock);
}

static inline bool scope_is_interleaved(const struct scope *scope, const struct scope_stack *stack) {
    return scope->start <= stack->interleaved_at;
}
