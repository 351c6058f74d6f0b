// The moment of the run that the tables show, and the data that is computed from it.
//
// The server has one snapshot, which picoql gives to every callback as its `context`. Between two calls of
// snapshot_begin the arena stands still, and table code may run on any number of threads.
#pragma once

#include <pthread.h>
#include <stdlib.h>

#include "memq/recording/run/run.h"
#include "picoql/table.h"

struct snapshot {
    enum run_state state;
    bool is_torn;         // the program was killed in mid-update: ordered maps cannot be walked
    bool has_memory;      // the program's memory can still be read
    uint64_t elapsed_ns;  // since the program began

    // Set by snapshot_begin.
    uint64_t now;    // instructions executed
    uint64_t epoch;  // from 1; rises whenever the recording has changed
};

// Call it once the other members are set, while no table code runs.
void snapshot_begin(struct snapshot *snapshot, bool has_changed);

// As `process.state` has it.
const char *run_state_name(enum run_state state);

// A cache of data that is computed on first use in an epoch, and shared by all statements that see it.
struct derived {
    // Fills `data`, which is all zeros. Fails when memory runs out or `scan`, which may be NULL, is stopped.
    bool (*build)(void *data, const struct snapshot *snapshot, struct picoql_scan *scan);
    void (*release)(void *data);  // also after a failed build
    void *data;
    size_t size;

    pthread_mutex_t lock;
    uint64_t epoch;  // that `data` belongs to; 0 while it is empty
};

#define DERIVED(type, build_function, release_function)                                                      \
    {                                                                                                        \
        .build = (build_function), .release = (release_function),                                            \
        .data = (uint64_t[sizeof(type) / sizeof(uint64_t) + 1]){0}, .size = sizeof(type),                    \
        .lock = PTHREAD_MUTEX_INITIALIZER,                                                                   \
    }

// A `release` for data that is one pointer from malloc, or whose only allocation is an ARRAY at its start.
static inline void free_first_member(void *data) { free(*(void **)data); }

// Its data, or NULL after failing `scan`. A column has no scan: it passes NULL, and returns out_of_memory().
const void *derived_get(struct derived *derived, const struct snapshot *snapshot, struct picoql_scan *scan);

// Whether derived_get would return at once.
bool derived_is_ready(const struct derived *derived, const struct snapshot *snapshot);

#define OUT_OF_MEMORY "the server is out of memory"
static inline struct picoql_value out_of_memory(void) { return picoql_failure(OUT_OF_MEMORY); }
