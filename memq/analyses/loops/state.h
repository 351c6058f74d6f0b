// What --collect=loops keeps in the arena.
//
// Time here is a tick, which advances whenever a call or a pass of a loop begins. Each byte remembers the
// ticks of its last write and read (traces.h), and each open call or loop the tick at which it began
// (levels.h). Comparing them tells whose working set an access adds to, and which loop it depends across.
#ifndef MEMQ_ANALYSES_LOOPS_STATE_H
#define MEMQ_ANALYSES_LOOPS_STATE_H

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/code/code.h"

enum {
    REGION_LOOPS_STATE = FIRST_REGION_OF(loops),
    REGION_LOOPS,
    REGION_LOOP_NODES,
    REGION_LOOP_TAPS,
    REGION_LOOP_COURSES,
    REGION_LOOP_ACTORS,
    REGION_LOOP_DEPENDENCES,
    REGION_LOOP_FLOWS,
    REGION_LOOP_BOOKS,
    REGION_LOOP_TRACES,  // see private_region.h
};

#define LOOPS_STATE REGION(struct loops_state, REGION_LOOPS_STATE)
#define LOOPS REGION(struct loop, REGION_LOOPS)
#define NODES REGION(struct node, REGION_LOOP_NODES)
#define TAPS REGION(struct tap, REGION_LOOP_TAPS)
#define COURSES REGION(struct course, REGION_LOOP_COURSES)
#define ACTORS REGION(struct actor, REGION_LOOP_ACTORS)
#define DEPENDENCES REGION(struct dependence, REGION_LOOP_DEPENDENCES)
#define NODE_FLOWS REGION(struct node_flow, REGION_LOOP_FLOWS)

#define LOOP_COUNT REGION_LENGTH(struct loop, REGION_LOOPS)
#define NODE_COUNT REGION_LENGTH(struct node, REGION_LOOP_NODES)
#define TAP_COUNT REGION_LENGTH(struct tap, REGION_LOOP_TAPS)
#define ACTOR_COUNT REGION_LENGTH(struct actor, REGION_LOOP_ACTORS)
#define DEPENDENCE_COUNT REGION_LENGTH(struct dependence, REGION_LOOP_DEPENDENCES)
#define NODE_FLOW_COUNT REGION_LENGTH(struct node_flow, REGION_LOOP_FLOWS)

enum {
    ACTOR_BITS = 22,
    MAX_ACTORS = 1 << ACTOR_BITS,
    MAX_NODE_FLOWS = 1 << 20,
    MAX_DEPENDENCES = 1 << 20,
    MAX_DISTANCE = 1 << 20,  // from here on, distances are not told apart
};

// A stamp is a tick with an actor in its low bits, so that stamps and ticks compare as they are. Three bits
// between them are left for traces.h and rereads.h.
#define TICK ((uint64_t)MAX_ACTORS << 3)
#define LAST_TICK (-TICK)
#define UNKNOWN_STAMP 0  // before every tick

static inline uint32_t stamp_actor(uint64_t stamp) { return stamp % MAX_ACTORS; }

enum { QUEUE_LENGTH = 128, CACHE_LINE = 64 };

// Maps have a direct-mapped cache of ids before them, where keys whose `near` parts are neighbours share a
// cache line. Remembering only the latest id is smaller, but makes a branch that cannot be predicted.
enum { ID_CACHE_SIZE = 1 << 17 };
static inline uint32_t id_cache_slot(uint32_t near, uint32_t far) {
    return (near + far * 40503) % ID_CACHE_SIZE;
}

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
    struct activity activity;
    struct trips trips;  // of the entries that have ended
    uint64_t span;       // their longest passes, summed
    uint32_t function, parent, depth;
    uint32_t location;  // of the jump that stands for it
    uint32_t head_location;
    uint32_t number;          // in its function's outline
    struct outline *outline;  // without the marks
    bool makes_system_calls;
    bool was_aborted;           // by an exception, longjmp or exit
    bool has_read_accumulator;  // between two updates of one in memory, other code used it
    bool is_disturbed, has_lost_reads, has_lost_dependences;
    bool has_calls;
    bool is_in_loader;
    bool has_dependence[DEPENDENCE_KINDS];
};

// A function or a loop in the tree. A recursive call goes back to the node of the call that is still open.
struct node {
    struct counts counts;
    uint64_t instructions;
    uint64_t entries;
    uint64_t iterations, working_set;  // of the entries that have ended
    uint32_t parent, thread;
    uint32_t function, loop;
    bool is_disturbed;  // so that its working set may be off
};

enum regularity { STRIDE_UNKNOWN, STRIDE_CONSTANT, STRIDE_VARIES };

// The step between successive addresses within one entry of a loop.
struct stride {
    uint64_t address, entry;  // the latest, and the tick at which the loop had then been entered
    int64_t bytes;
    enum regularity regularity;
};

#define NO_NODE UINT32_MAX

// One access of one instruction, however many translations hold it.
struct tap {
    uint64_t count;
    uint64_t settled;              // The rest of `count` belongs in its node's counts, and is not there yet.
    uint32_t node, actor;          // its latest
    uint16_t guesses[DIRECTIONS];  // at the levels that hold the last read and write that it meets
    uint16_t size;
    uint8_t mode;
    bool is_stack_relative : 1;
    bool is_followed : 1;  // It is in a loop, and its stride has not varied.
};

// What is seldom needed of the tap with the same index.
struct course {
    uint32_t point;
    uint32_t loop : 31;  // the innermost of its own function
    bool is_in_loader : 1;
    // As in its outline's mark.
    bool is_scalar, is_read_after;
    uint8_t reduction, may_be_returned;
    void (*record)(uint64_t address, struct tap *tap);  // without the check of an accumulator
    struct stride stride;
    struct stride outer_stride;  // of the first access in each entry, within the loop around that
};

static inline void tap_add_unsettled(const struct tap *tap, struct counts *counts) {
    uint64_t unsettled = tap->count - tap->settled;
    counts_record(counts, tap->mode, unsettled, unsettled * tap->size);
}

// A tap in one node: all that a byte needs to remember of who accessed it.
struct actor {
    uint32_t tap, node;
};

struct dependence {
    uint64_t count;
    uint64_t latest;  // the sink's count when it was last found
    uint64_t address,
        frame;  // where it was first found, and the canonical frame address of the loop's function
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

// An open call, or an open entry of a loop.
struct level {
    uint64_t began, pass_began;  // ticks
    // Added up from here to the top of the ladder, the distinct bytes that it has touched.
    int64_t new_bytes;
    uint64_t frame;  // the `sp` of its function's frame
    uint32_t function, loop;
    uint32_t node;
    uint32_t nesting;   // how many levels up to and including this one are loops
    bool owns_node;     // or else the tree was full, and the node is its parent's
    bool is_testing;    // the present pass has not reached the body
    bool needs_care;    // at its end: a queued dependence may refer to it, or it has been suspended
    bool is_recursive;  // A level below it is an entry of the same loop.
    uint64_t passes;
    uint64_t pass_clock;   // when the present pass began, in instructions, had no other stack run since
    int64_t longest_pass;  // of those that have ended
    uint64_t floor;        // the stack below this holds nothing from one pass of any open loop to the next
    uint64_t *history;     // when the latest passes began, as a ring; it stays with this place in the ladder
    uint64_t history_size;
    uint64_t unused[3];  // A size that is a power of two makes indexing faster.
};

// The levels of one of the program's stacks. The first is a sentinel, older than everything; the one
// above the top has not begun, and is newer than everything.
struct ladder {
    struct level *levels;
    uint32_t height, capacity;  // the top level is at `height`
    uint32_t thread;
    uint64_t serial, base;  // of its context
    // The latest stamp at which another stack's access may have hidden one of this, or been taken for one.
    uint64_t disturbed;
    // The levels that had begun by these ticks have been told of a system call, and of a read accumulator.
    uint64_t system_call, accumulator_read;
    uint64_t suspended_at;  // in instructions
    bool is_aborting;       // The loops that the next move leaves did not end by a test of their own.
};

enum loops_notice {
    LOOPS_TREE_FULL = 1 << 0,
    LOOPS_FLOWS_FULL = 1 << 1,
    LOOPS_DEPENDENCES_FULL = 1 << 2,
    LOOPS_EXHAUSTED = 1 << 3,  // of ticks or actors: accesses are no longer traced
};

struct loops_state {
    struct level *top;  // of the running ladder
    struct ladder *ladder;
    uint64_t tick;
    uint64_t thread_resumed;  // the tick at which the running thread took over from another
    uint64_t fast_since;      // Bytes last written before this tick take the general path.
    uint64_t charged;         // the instructions that nodes have been charged with
    uint32_t max_nodes;
    uint32_t notices;
    uint32_t unread_functions;  // whose loops are not known
    struct map ladders;         // by struct context
    struct map children, actors, flows, dependences;
};

static inline void loops_review_fast_path(void) {
    bool is_off = TALLY->is_counting_off || LOOPS_STATE->notices & LOOPS_EXHAUSTED;
    LOOPS_STATE->fast_since = is_off ? UINT64_MAX : LOOPS_STATE->thread_resumed;
}

static inline void loops_exhaust(void) {
    LOOPS_STATE->notices |= LOOPS_EXHAUSTED;
    loops_review_fast_path();
}

static inline uint64_t level_trips(const struct level *level) { return level->passes - level->is_testing; }

// Signed, since a fault can set the clock back.
static inline int64_t level_longest_pass(const struct level *level, uint64_t clock) {
    int64_t present = clock - level->pass_clock;
    return present > level->longest_pass ? present : level->longest_pass;
}

static inline void loop_end_entry(struct loop *loop, const struct level *level, uint64_t clock) {
    trips_add(&loop->trips, level_trips(level));
    if (!level->is_recursive) loop->span += level_longest_pass(level, clock);
}

static inline bool level_is_disturbed(const struct level *level, const struct ladder *ladder) {
    return level->began <= ladder->disturbed;
}

#endif
