// What --collect=flow keeps in the arena for the server to read. Each is an array that only grows.
#ifndef MEMQ_ANALYSES_FLOW_STATE_H
#define MEMQ_ANALYSES_FLOW_STATE_H

#include "memq/recording/arena/map.h"
#include "memq/recording/heap/objects.h"

enum {
    REGION_FLOWS = FIRST_REGION_OF(flow),
    REGION_THREAD_FLOWS,
    REGION_FLOW_GLOBALS,
    REGION_FLOW_DIRECTORY,
    REGION_FLOW_CHUNKS,
    REGION_FLOW_SHADOW,  // see private_region.h
    REGION_PASTS,
    REGION_ACTORS,
    REGION_SHARED_LINES,
    REGION_SHARERS,
    REGION_WATCH,
    REGION_VISITS,
    REGION_VISIT_COUNTS,
};

#define FLOWS REGION(struct flow, REGION_FLOWS)
#define THREAD_FLOWS REGION(struct thread_flow, REGION_THREAD_FLOWS)
#define FLOW_GLOBALS REGION(struct flow_global, REGION_FLOW_GLOBALS)
#define SHARED_LINES REGION(struct shared_line, REGION_SHARED_LINES)
#define SHARERS REGION(struct sharer, REGION_SHARERS)
#define WATCH REGION(struct watch, REGION_WATCH)
#define VISITS REGION(struct visit, REGION_VISITS)

#define FLOW_COUNT REGION_LENGTH(struct flow, REGION_FLOWS)
#define THREAD_FLOW_COUNT REGION_LENGTH(struct thread_flow, REGION_THREAD_FLOWS)
#define FLOW_GLOBAL_COUNT REGION_LENGTH(struct flow_global, REGION_FLOW_GLOBALS)
#define SHARED_LINE_COUNT REGION_LENGTH(struct shared_line, REGION_SHARED_LINES)
#define SHARER_COUNT REGION_LENGTH(struct sharer, REGION_SHARERS)
#define VISIT_COUNT REGION_LENGTH(struct visit, REGION_VISITS)

// A global variable, or the gap between two. A module's lie in a row, and cover all addresses.
struct flow_global {
    uint64_t start, end;
    uint32_t module;  // 0 for a gap
};

// A carrier is the memory that data passed through: an origin, or this plus an index into FLOW_GLOBALS.
#define FIRST_GLOBAL_CARRIER (1U << 31)

static inline bool is_global_carrier(uint32_t carrier) {
    return carrier >= FIRST_GLOBAL_CARRIER && is_site(carrier);
}

struct flow {
    uint64_t bytes, fresh_bytes, addresses;
    // Which addresses those are: a bitmap for each stretch of memory, and the one that was used last.
    uint64_t recent_key, *recent_bitmap;
    struct map bitmaps;
    uint32_t producer, consumer;  // functions; the producer is 0 for bytes that nothing wrote
    uint32_t carrier;
};

struct thread_flow {
    uint64_t bytes;
    uint32_t producer, consumer;  // likewise
};

enum { CACHE_LINE = 64 };

// One thread often sets up a line, or sums it at the end, that the threads otherwise divide among them. So
// their habits are judged by these accesses of each, counted from when the program has threads.
enum { STEADY_START = 32, STEADY_END = 128 };

// What one thread did to one cache line. The masks have a bit per byte.
struct line_use {
    uint64_t used, written;
    uint64_t steady[DIRECTIONS];
    uint64_t writes;
    uint32_t thread;
    uint32_t carrier, function;  // of the last steady access; before that, a shared line has a carrier only
    uint16_t maker;              // the low bits of the thread that allocated the object of that access
    uint16_t accesses;           // up to STEADY_END
};

struct cache_line {
    struct line_use use;  // of the last thread to come; its `thread` is 0 while the line has no past at all
    uint32_t is_watched : 1;  // its visits are being counted
    uint32_t has_visits : 1;
    uint32_t is_reused : 1;  // it was freed after it had some, which are void
    uint32_t shared : 29;    // index into SHARED_LINES, once a second has come
    uint32_t global;         // the first in it, once that is known
};

// The global at `address`, in a line that knows its first.
hot_inline uint32_t global_in_line(const struct cache_line *line, uint64_t address) {
    uint32_t global = line->global;
    while (FLOW_GLOBALS[global].end <= address) global++;
    return global;
}

struct shared_line {
    uint64_t address;
    const struct cache_line *line;
};

struct sharer {
    struct line_use use;  // out of date while the line has this thread's
    uint32_t shared;
};

static inline const struct line_use *sharer_use(const struct sharer *sharer) {
    const struct line_use *latest = &SHARED_LINES[sharer->shared].line->use;
    return latest->thread == sharer->use.thread ? latest : &sharer->use;
}

struct watch {
    uint64_t began_at;  // the instruction count when the first line was watched
    bool is_narrow;     // only lines that are shared and busy are watched from now on
};

union visitor {
    struct {
        uint32_t is_reused : 1, direction : 1, thread : 30;
        uint32_t point;
    };
    uint64_t all;
};

// The accesses of one instruction, in one thread, to one object within one line.
struct visit {
    union visitor visitor;
    uint64_t start, *counts;  // there is one for every `step` bytes from `start`
    uint64_t object_end;
    uint32_t origin, step;
    uint64_t object_start;
    struct cache_line *line;
    uint32_t stack;  // of the first
};

#endif
