// What the formats of `memq export` share. A format gathers all its rows at one instant and only then
// writes, so that a slow reader never holds a running program.
#pragma once

#include <stdio.h>

#include "memq/client/target.h"

enum { EXPORT_MAX_RESULTS = 8 };

struct export_job {
    struct target target;
    const char *metric, *graph, *table;
    bool follows_calls;  // Stacks are those of `contexts`, not of `sites`.
    size_t limit;
    double min_percent;
    struct picoql_result results[EXPORT_MAX_RESULTS];  // Of the statements gathered, in their order.
    size_t result_count;
};

// The text of sql/export/NAME.sql.
const char *export_sql(const char *name);

// Runs every statement of `scripts`, which end with NULL, at one instant.
bool export_gather(struct export_job *job, const char *const *scripts, struct picoql_error *error);
void export_free_results(struct export_job *job);

// Tells the user what the run failed to record, since most formats have no place for that.
bool export_say_gaps(struct export_job *job, struct picoql_error *error);

// Whether the run had the analysis that a table needs, and a merge kept it.
bool export_has_table(struct export_job *job, const char *table, bool *answer, struct picoql_error *error);

// A value of another type, as NULL is, gives 0 or NULL.
static inline int64_t integer_of(struct picoql_value value) {
    return value.type == PICOQL_INTEGER ? value.integer : 0;
}
static inline const char *text_of(struct picoql_value value) {
    return value.type == PICOQL_TEXT ? value.bytes : NULL;
}

// The position of the row that starts with `id`, among rows in that order; else the count of rows.
size_t find_row(const struct picoql_result *rows, int64_t id);

bool column_has_null(const struct picoql_result *rows, int column);

// The formats. A failed write shows only in the stream's state.
bool export_callgrind(struct export_job *job, FILE *out, struct picoql_error *error);
bool export_csv(struct export_job *job, FILE *out, struct picoql_error *error);
bool export_dhat(struct export_job *job, FILE *out, struct picoql_error *error);
bool export_dot(struct export_job *job, FILE *out, struct picoql_error *error);
bool export_folded(struct export_job *job, FILE *out, struct picoql_error *error);
bool export_massif(struct export_job *job, FILE *out, struct picoql_error *error);
bool export_perfetto(struct export_job *job, FILE *out, struct picoql_error *error);
bool export_pprof(struct export_job *job, FILE *out, struct picoql_error *error);

// Writes every table into a new or empty folder, whole or not at all.
bool export_csv_folder(struct export_job *job, const char *path, struct picoql_error *error);
