// Traces, each of some bytes that the user named, and the latest writes to those bytes.
//
// The server reads a target's text and fills in the rest of its trace: while it holds the program, or while
// the recorder waits for its answer.
#pragma once

#include "memq/recording/run/run.h"

#define TRACING (RUN->tracing)

enum { MAX_TRACES = 64, MAX_TARGET_LENGTH = 500, MAX_TRACED_SIZE = 65536 };
enum { KEPT_WRITES = 100000, KEPT_VALUE_BYTES = 64 << 20 };

enum trace_kind {
    TRACE_UNRESOLVED,  // No module that has been loaded has the name.
    TRACE_REFUSED,
    TRACE_OF_RANGE,
    TRACE_OF_FIELD,
};

struct trace {
    char target[MAX_TARGET_LENGTH + 1];
    char problem[256];  // of the first two kinds
    uint64_t address;   // of a range
    uint32_t size;
    uint32_t bit_offset, bit_size;  // of a bit-field
    uint8_t kind;                   // enum trace_kind
    bool is_signed, is_on, pauses;
    uint64_t writes;
};

struct traced_write {
    uint64_t id;  // 0 while it is being written
    uint64_t at, address, object_id;
    union {
        int64_t integers[2];  // the old value and the new
        uint8_t *bytes;       // likewise, for a larger size
    };
    uint32_t size, trace, thread_id, stack;
    int pid;  // A forked child starts with its parent's.
    bool has_old_value;
};

static inline bool has_integer_values(const struct traced_write *write) {
    return write->size <= sizeof(int64_t);
}

struct tracing {
    uint32_t count;
    uint64_t dropped, recorded;  // the ids of the writes that are kept lie above the first, up to the second
    uint64_t value_bytes;
    struct traced_write *writes;  // a ring of KEPT_WRITES
    struct trace traces[MAX_TRACES];
};

// Where a trace's bytes lie: `count` times, `stride` apart. The answer to LINK_TRACE is a list of these. In a
// site's objects `start` is an offset, and their size is a further limit.
struct trace_run {
    uint64_t start, stride, count;
};
