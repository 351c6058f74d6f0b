// One pass over a table's rows, from its array or its cursor, within bounds.
#ifndef PICOQL_VTAB_SOURCE_H
#define PICOQL_VTAB_SOURCE_H

#include "picoql/base/run.h"
#include "picoql/table.h"

enum { PICOQL_MAX_TERMS = 8 };  // conditions that one scan takes from a query

// A table as one statement sees it.
struct picoql_rows {
    const struct picoql_table *table;
    void *context;
    struct picoql_run *run;
    bool listed;  // `whole` is the table's unbounded array
    struct picoql_array whole;
};

struct picoql_filter {
    int count;
    struct picoql_bounded_column {
        const struct picoql_column *column;
        struct picoql_bounds bounds;
    } columns[PICOQL_MAX_TERMS];
};

struct picoql_source {
    struct picoql_scan scan;  // first, since the table's callbacks hand it back
    struct picoql_rows *rows;
    struct picoql_filter filter;
    enum { PICOQL_SOURCE_CLOSED, PICOQL_SOURCE_ARRAY, PICOQL_SOURCE_CURSOR } kind;
    struct picoql_array array;
    size_t position;  // just past the latest row, among all that the table has given
    void *state;
};

bool picoql_source_init(struct picoql_source *source, struct picoql_rows *rows);
void picoql_source_deinit(struct picoql_source *source);

// Starts a pass over exactly the rows within `source->filter`. Failures land in the run's error.
bool picoql_source_open(struct picoql_source *source);

// NULL at the end, and on failure.
const void *picoql_source_next(struct picoql_source *source);

void picoql_source_close(struct picoql_source *source);

#endif
