// Collects what a sink receives into a result.
#ifndef PICOQL_BASE_RESULT_H
#define PICOQL_BASE_RESULT_H

#include "picoql/error.h"
#include "picoql/value.h"

struct picoql_collector {
    struct picoql_result *result;
    size_t limit, used;  // bytes
    size_t row_capacity;
    struct picoql_error error;
};

// Empties `result`, and gives the sink that fills it with up to `limit` bytes.
struct picoql_sink picoql_collect(struct picoql_collector *collector, size_t limit,
                                  struct picoql_result *result);

// Takes and returns the statement's outcome. On failure it empties the result, and if the collector stopped
// the statement, `error` says why.
bool picoql_collect_finish(struct picoql_collector *collector, bool ok, struct picoql_error *error);

#endif
