// Tells what a rule reads, by compiling it under SQLite's authorizer.
//
// That is done on an empty copy of the target's schema: a table for each of its tables and views. On the
// target itself, the authorizer would report every column inside a view, whether or not the rule uses it.
#pragma once

#include "memq/cli/check/sought_kinds.h"
#include "picoql/query.h"

struct empty_schema *empty_schema_create(void);
void empty_schema_destroy(struct empty_schema *empty);

// Takes the rows of sql/rules/_empty_schema.sql, for `main` or `baseline`.
bool empty_schema_add(struct empty_schema *empty, const struct picoql_result *tables,
                      struct picoql_error *error);

// Columns are named as SCHEMA.TABLE.COLUMN, where COLUMN is empty if only the rows are counted.
struct rule_reads {
    char *columns;   // A JSON array of those that the rule reads.
    char *no_total;  // One that it cannot do without, and that is NULL in merged totals; else NULL.
    bool uses_setup;
    struct sought_kinds kinds;  // For the caller to fill in.
};

// Deinitialise `reads` in any case.
bool empty_schema_find_reads(struct empty_schema *empty, const char *setup, const char *rule,
                             struct rule_reads *reads, struct picoql_error *error);
void rule_reads_deinit(struct rule_reads *reads);
