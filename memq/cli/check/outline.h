// Tells what a rule reads, by compiling it under SQLite's authorizer.
//
// That is done on an outline of the target: an empty table for each of its tables and views. On the target
// itself, the authorizer would report every column inside a view, whether or not the rule uses it.
#pragma once

#include "picoql/query.h"

struct outline *outline_create(void);
void outline_destroy(struct outline *outline);

// Takes the rows of sql/rules/_outline.sql, for `main` or `baseline`.
bool outline_add(struct outline *outline, const struct picoql_result *tables, struct picoql_error *error);

// Columns are named as SCHEMA.TABLE.COLUMN, where COLUMN is empty if only the rows are counted.
struct outline_reads {
    char *columns;   // A JSON array of those that the rule reads.
    char *no_total;  // One that it cannot do without, and that is NULL in merged totals; else NULL.
};

// Deinitialise `reads` in any case.
bool outline_ask(struct outline *outline, const char *setup, const char *rule, struct outline_reads *reads,
                 struct picoql_error *error);
void outline_reads_deinit(struct outline_reads *reads);
