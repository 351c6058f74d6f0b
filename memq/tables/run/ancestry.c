// `_ancestry`: a row for this run and for each that it was forked from, for `memq merge`.
#include "memq/common/array.h"
#include "memq/recording/heap/heap.h"
#include "memq/tables/base/columns.h"

#define ANCESTRY (&RUN->ancestry)

struct generation {
    uint32_t forks_back;  // 0 for this run, 1 for its parent
    struct ancestor run;
};

struct generations {
    ARRAY(struct generation) rows;
};

static bool build_generations(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)scan;
    struct generations *generations = data;
    uint32_t count = ANCESTRY->ancestor_count;
    for (uint32_t i = 0; i < count; i++)
        if (!ARRAY_PUSH(&generations->rows, (struct generation){count - i, ANCESTRY->ancestors[i]}))
            return false;
    return ARRAY_PUSH(&generations->rows,
                      (struct generation){0, {run_identity(), snapshot->now, HEAP->last_object_id}});
}

static struct derived derived_generations = DERIVED(struct generations, build_generations, free_first_member);
DERIVED_ROWS(list_generations, derived_generations, struct generations, rows)

COLUMN(generation_tables, struct generation,
       row->forks_back == 1 && ANCESTRY->parent_tables
           ? picoql_blob(ANCESTRY->parent_tables, ANCESTRY->parent_tables_size)
           : picoql_null())

const struct picoql_table ancestry_table = {
    .name = "_ancestry",
    .array = list_generations,
    .typical_rows = 1,
    .merge = ROWS_KEPT,
    .columns =
        PICOQL_COLUMNS(PICOQL_INT(struct generation, forks_back, NULL, MERGE_COPY),
                       PICOQL_INT_AS("run_id", struct generation, run.run_id, NULL, MERGE_COPY),
                       PICOQL_INT_AS("instructions", struct generation, run.instructions, NULL, MERGE_COPY),
                       PICOQL_INT_AS("last_object_id", struct generation, run.last_object_id, NULL,
                                     MERGE_COPY, .references = "_leaks"),
                       PICOQL_COMPUTED("tables", PICOQL_BLOB, generation_tables, NULL, MERGE_NONE)),
};
