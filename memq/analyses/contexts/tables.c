// --collect=contexts in the server: it fills the Counts of `contexts`.
#include "memq/analyses/contexts/state.h"
#include "memq/tables/base/analyses.h"
#include "memq/tables/code/contexts.h"

static void add_to_contexts(const struct snapshot *snapshot, struct context_row *rows) {
    (void)snapshot;
    for (uint32_t id = 0; id < CONTEXT_COUNT && !contexts_are_counted_by_loops(); id++) {
        if (id < COUNTED_CONTEXTS) rows[id].counts = CONTEXT_COUNTS[id];
        rows[id].has_counts = true;
    }
}

const struct analysis_tables contexts_tables = {
    .tables = (const struct picoql_table *const[]){NULL},
    .add_to_contexts = add_to_contexts,
};
