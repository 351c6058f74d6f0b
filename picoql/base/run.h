// What a connection's tables, guards and callers share about the statement that is running.
#ifndef PICOQL_BASE_RUN_H
#define PICOQL_BASE_RUN_H

#include <stdatomic.h>

#include "picoql/error.h"
#include "picoql/value.h"

struct picoql_run {
    // Set by the connection's owner.
    bool saving;
    struct picoql_progress progress;
    bool (*hold)(void *holder, struct picoql_run *run);  // optional: before a statement's first read
    void *holder;
    atomic_bool cancelled;  // from any thread; the owner clears it

    // Set by picoql_run_begin.
    double seconds, deadline, next_report;
    size_t working_bytes;
    int64_t heap_at_start;
    bool reading;
    bool needs_full_hold;
    struct picoql_error error;  // why the statement failed, when picoql knows better than SQLite
};

void picoql_run_begin(struct picoql_run *run, double seconds, size_t working_bytes);

// Each of these returns false, with `run->error` filled, when the statement must stop.
bool picoql_run_in_time(struct picoql_run *run);
bool picoql_run_within_limits(struct picoql_run *run);  // memory as well
bool picoql_run_start_reading(struct picoql_run *run);

// Passes on a few reports a second.
void picoql_run_report(struct picoql_run *run, const char *task, uint64_t done, uint64_t total);

#endif
