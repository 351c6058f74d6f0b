// What `memq top` shows, from the queries in sql/top. None of them is in a transaction, for which a native
// program would have to stand still.
#pragma once

#include "memq/client/target.h"

// The columns of run.sql, timeline.sql and list.sql; and of site.sql, holders.sql and stack.sql.
enum { RUN_COMMAND, RUN_STATE, RUN_HEAP, RUN_IS_NATIVE, RUN_ALLOCS };
enum { MOMENT_SECONDS, MOMENT_HEAP, MOMENT_MOST_HEAP, MOMENT_OTHER };
enum {
    SITE_ID,
    SITE_LIVE,
    SITE_BLOCKS,
    SITE_GROWTH,
    SITE_RATE,
    SITE_PEAK,
    SITE_NAME,
    SITE_TAIL,
    SITE_CALLERS
};
enum { LINE_STYLE, LINE_LEAD, LINE_NAME, LINE_TAIL };

// All zeros but for the target at first.
struct figures {
    struct target *target;
    bool is_live;                      // As of the latest sample.
    double sampled_at, growth_starts;  // By interval_now(); 0 before the first sample.
    double duration;                   // Of the run, in seconds; 0 without a timeline.
    struct picoql_result run, timeline, notice, sites;
};

// Reads all but `sites` anew. A profile needs that only once.
bool figures_sample(struct figures *figures, struct picoql_error *error);

// Fills `sites` from the latest sample. `order` is a word of --sort.
bool figures_list(struct figures *figures, const char *order, size_t count, struct picoql_error *error);

// Counts a running program's growth from the latest sample.
bool figures_zero_growth(struct figures *figures, struct picoql_error *error);

// Replaces `lines` with those of the query `name` about a site.
bool figures_describe(struct figures *figures, const char *name, int64_t site, struct picoql_result *lines,
                      struct picoql_error *error);

void figures_deinit(struct figures *figures);

// "" for NULL.
static inline const char *text_of(struct picoql_value value) {
    return value.type == PICOQL_TEXT ? value.bytes : "";
}

static inline double number_of(struct picoql_value value) {
    return value.type == PICOQL_REAL ? value.real : value.type == PICOQL_INTEGER ? (double)value.integer : 0;
}
