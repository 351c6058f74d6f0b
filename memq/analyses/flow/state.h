// What --collect=flow keeps in the arena for the server to read. Each is an array that only grows.
#pragma once

#include "memq/recording/arena/map.h"
#include "memq/recording/heap/objects.h"

enum {
    REGION_FLOWS = FIRST_REGION_OF(flow),
    REGION_THREAD_FLOWS,
    REGION_FLOW_GLOBALS,
    REGION_FLOW_DIRECTORY,
    REGION_FLOW_CHUNKS,
    REGION_FLOW_SHADOW,  // see private_region.h
    REGION_TRANSITIONS,  // likewise
    REGION_BYTE_STATES,
    REGION_ACCESSORS,
    REGION_SHARED_LINES,
    REGION_SHARERS,
    REGION_LINE_USES,
    REGION_WATCH,
    REGION_LINE_COUNTERS,
    REGION_LINE_COUNTS,
    REGION_CHUNKS_IN_USE,
};

#define FLOWS REGION(struct flow, REGION_FLOWS)
#define THREAD_FLOWS REGION(struct thread_flow, REGION_THREAD_FLOWS)
#define FLOW_GLOBALS REGION(struct flow_global, REGION_FLOW_GLOBALS)
#define SHARED_LINES REGION(struct shared_line, REGION_SHARED_LINES)
#define SHARERS REGION(struct sharer, REGION_SHARERS)
#define LINE_USES REGION(struct line_use, REGION_LINE_USES)
#define WATCH REGION(struct watch, REGION_WATCH)
#define LINE_COUNTERS REGION(struct line_counter, REGION_LINE_COUNTERS)

#define FLOW_COUNT REGION_LENGTH(struct flow, REGION_FLOWS)
#define THREAD_FLOW_COUNT REGION_LENGTH(struct thread_flow, REGION_THREAD_FLOWS)
#define FLOW_GLOBAL_COUNT REGION_LENGTH(struct flow_global, REGION_FLOW_GLOBALS)
#define SHARED_LINE_COUNT REGION_LENGTH(struct shared_line, REGION_SHARED_LINES)
#define LINE_COUNTER_COUNT REGION_LENGTH(struct line_counter, REGION_LINE_COUNTERS)

// A global variable, or the gap between two. Those of one module are consecutive, and cover all addresses.
struct flow_global {
    uint64_t start, end;
    uint32_t module;  // 0 for a gap
};

// The storage of a flow is the memory that its data passed through. It is either an object's site (a site
// or a kind of memory), or this number plus an index into FLOW_GLOBALS.
#define FIRST_GLOBAL_STORAGE (1U << 31)

static inline bool is_global_storage(uint32_t storage) {
    return storage >= FIRST_GLOBAL_STORAGE && is_real_site(storage);
}

struct flow {
    uint64_t bytes, fresh_bytes, addresses;
    // Which addresses those are: a bitmap for each stretch of memory, and the one that was used last.
    uint64_t recent_key, *recent_bitmap;
    struct map bitmaps;
    uint32_t producer, consumer;  // functions; the producer is 0 for bytes that nothing wrote
    uint32_t storage;
};

struct thread_flow {
    uint64_t bytes;
    uint32_t producer, consumer;  // likewise
};

enum { CACHE_LINE = 64 };

// One thread often sets up a line, or sums it at the end, that the threads otherwise divide among them. So
// contention is judged by each thread's steady accesses to the line: those in this range, counted from when
// the program has threads.
enum { STEADY_START = 32, STEADY_END = 128 };

// What one thread did to one cache line. The masks have a bit per byte.
struct line_use {
    uint64_t used, written;
    uint64_t steady[DIRECTIONS];
    uint64_t writes;
    uint32_t thread;
    uint32_t storage, function;  // of the last steady access; a shared line has a storage sooner
    uint16_t allocated_by;       // the low bits of the thread that allocated the object of that access
    uint16_t accesses;           // up to STEADY_END
};

struct cache_line {
    struct line_use use;      // of the last thread to use it; `thread` is 0 while the line is untouched
    uint32_t is_watched : 1;  // Its accesses go into line counters.
    uint32_t has_counters : 1;
    uint32_t is_reused : 1;  // It was freed after it had counters, which no longer apply.
    uint32_t shared : 29;    // index into SHARED_LINES, once a second thread has used it
    uint32_t global;         // the first global in it, once that is known
};

// The global at `address`, in a line that knows its first.
hot_inline uint32_t global_in_line(const struct cache_line *line, uint64_t address) {
    uint32_t global = line->global;
    while (FLOW_GLOBALS[global].end <= address) global++;
    return global;
}

// Shared lines are kept in groups of neighbours, since a thread that uses one tends to use the next.
enum { LINES_PER_GROUP = 32 };

// What one thread did to the lines of one group.
struct sharer {
    uint32_t thread;
    uint32_t next;  // of the same group
    // Indexes into LINE_USES, or 0. One is out of date while its line has this thread's use. Threads that
    // only read tend to do so alike, and so have one record in common, whose `thread` is 0.
    uint32_t uses[LINES_PER_GROUP];
};

struct sharer_list {
    uint32_t first, last;
};

struct shared_line {
    uint64_t address;
    const struct cache_line *line;
    struct sharer_list *sharers;  // of its group
};

static inline unsigned place_in_group(uint64_t address) { return address / CACHE_LINE % LINES_PER_GROUP; }

// NULL if that thread has not used the line.
static inline const struct line_use *sharer_use(const struct sharer *sharer,
                                                const struct shared_line *shared) {
    uint32_t use = sharer->uses[place_in_group(shared->address)];
    return shared->line->use.thread == sharer->thread ? &shared->line->use : use ? &LINE_USES[use] : NULL;
}

// Declares `sharer`.
#define FOR_EACH_SHARER(shared)                                                                              \
    for (const struct sharer *sharer = &SHARERS[(shared)->sharers->first]; sharer != SHARERS;                \
         sharer = &SHARERS[sharer->next])

struct watch {
    uint64_t began_at;  // the instruction count when the first line was watched
    bool is_narrow;     // only lines that are shared and busy are watched from now on
};

union line_counter_key {
    struct {
        uint32_t is_reused : 1, direction : 1, thread : 30;
        uint32_t access_site;
    };
    uint64_t all;
};

// The accesses of one instruction, in one thread, to one object within one line.
struct line_counter {
    union line_counter_key key;
    uint64_t start, *counts;  // there is one for every `stride` bytes from `start`
    uint64_t object_end;
    uint32_t site_id, stride;
    uint64_t object_start;
    struct cache_line *line;
    uint32_t stack;  // the call stack of the first access
};
