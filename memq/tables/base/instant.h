// The instant that the tables show, and what is worked out from it.
//
// A server has one program, so this state is the process's. Between two calls of instant_begin the arena
// stands still, and table code may run on any number of threads.
#pragma once

#include <pthread.h>

#include "memq/recording/run/run.h"
#include "picoql/table.h"

struct instant {
    enum run_state state;
    bool is_torn;         // the program was killed in mid-update: ordered maps cannot be walked
    bool has_memory;      // the program's memory can still be read
    uint64_t elapsed_ns;  // since the program began
    uint64_t now;         // instructions executed; set by instant_begin
};

extern struct instant instant;

// As `process.state` has it.
const char *run_state_name(enum run_state state);

// Drops all that was worked out, if `has_changed`. No table code may be running.
void instant_begin(const struct instant *next, bool has_changed);

// Something that is worked out on first use in an instant, and shared by all statements that see it.
struct derived {
    // Fills `data`, which is all zeros. Fails when memory runs out or `scan`, which may be NULL, is stopped.
    bool (*build)(void *data, struct picoql_scan *scan);
    void (*release)(void *data);  // also after a failed build
    void *data;
    size_t size;

    pthread_mutex_t lock;
    uint64_t epoch;  // of the instant that `data` belongs to; 0 while it is empty
};

#define DERIVED(type, build_function, release_function)                                                      \
    {                                                                                                        \
        .build = (build_function), .release = (release_function),                                            \
        .data = (uint64_t[sizeof(type) / sizeof(uint64_t) + 1]){0}, .size = sizeof(type),                    \
        .lock = PTHREAD_MUTEX_INITIALIZER,                                                                   \
    }

// Its data, or NULL after failing `scan`.
const void *derived_get(struct derived *derived, struct picoql_scan *scan);

// Whether derived_get would return at once.
bool derived_is_ready(const struct derived *derived);

// A number that changes with the instant.
uint64_t instant_epoch(void);
