#include "memq/tables/tables.h"

#include "memq/common/array.h"
#include "memq/tables/base/analyses.h"
#include "memq/tables/base/merging.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/data/contents.h"
#include "memq/tables/leaks/leak_scan.h"
#include "sql/embedded.h"

// To add a table, declare it in a file under this folder and name it here. They are saved in this order.
// clang-format off
#define MEMQ_TABLES(X) \
    X(objects) X(process) X(analyses) X(modules) X(threads) X(thread_allocators) X(functions) X(call_edges) \
    X(lines) X(accesses) X(basic_blocks) X(places) X(frames) X(stacks) X(sites) X(sizes) \
    X(realloc_sizes) X(shadow) X(timeline) X(site_timeline) X(timeline_peaks) X(site_timeline_peaks) \
    X(phases) X(leaks) X(pointers) X(notices) X(lifetimes) X(inlined_work) X(inlined_functions) \
    X(intensity) X(contexts) X(ancestry) X(traces) X(traced_writes) \
    X(resident) X(duplicates) X(content_waste) X(object_values) X(instance_types)
// clang-format on

#define DECLARE_TABLE(name) extern const struct picoql_table name##_table;
#define TABLE_ADDRESS(name) &name##_table,
MEMQ_TABLES(DECLARE_TABLE)

const struct picoql_table *tables_at(size_t position) {
    static const struct picoql_table *const core[] = {MEMQ_TABLES(TABLE_ADDRESS)};
    if (position < COUNT_OF(core)) return core[position];
    position -= COUNT_OF(core);
    for (const struct listed_analysis *analysis = listed_analyses; analysis->name; analysis++)
        for (const struct picoql_table *const *table = analysis->part->tables; *table; table++)
            if (!position--) return *table;
    return NULL;
}

struct picoql_schema *tables_create_schema(const struct picoql_table *(*table_at)(size_t),
                                           const char *outline, void *context, struct picoql_error *error) {
    size_t table_count = 0, file_count = 0;
    while (table_at(table_count)) table_count++;
    while (sql_schema_files[file_count].name) file_count++;
    const struct picoql_table *tables[table_count + 1];
    const char *views[file_count + 1];
    for (size_t i = 0; i <= table_count; i++) tables[i] = table_at(i);
    for (size_t i = 0; i <= file_count; i++) views[i] = sql_schema_files[i].text;
    return picoql_schema_create_outlined(tables, views, outline, context, error);
}

#define HAS_RULE(column, rule)                                                                               \
    ((column)->merge && !strcmp((column)->merge, (struct picoql_column){rule}.merge))

static bool is_subtracted(const struct picoql_column *column) {
    return HAS_RULE(column, MERGE_SUM) || HAS_RULE(column, MERGE_SHARED_SUM) ||
           HAS_RULE(column, MERGE_MEAN_OF_FREED) || HAS_RULE(column, MERGE_HELD);
}

// This agrees with `inherited_columns` in sql/merge/plan_forks.sql.
bool tables_is_inherited(const struct picoql_table *table, const struct picoql_column *column) {
    if (!table->merge || !strcmp(table->merge, ROWS_OF_OBJECTS)) return false;
    if (!strcmp(table->merge, ROWS_MATCHED_ANEW) || !strcmp(table->merge, ROWS_INTERNED_ANEW)) return true;
    bool has_id = false, has_figures = false;
    for (const struct picoql_column *each = table->columns; each->name; each++) {
        has_id |= HAS_RULE(each, MERGE_ID);
        has_figures |= is_subtracted(each);
    }
    if (!column) return has_figures;
    return is_subtracted(column) || HAS_RULE(column, MERGE_ID) || (!has_id && HAS_RULE(column, MERGE_KEY));
}

void *tables_work_ahead(void *snapshot) {
    struct derived *const slow[] = {&derived_accesses, &derived_basic_blocks};
    costs_get(snapshot);
    for (size_t i = 0; i < COUNT_OF(slow); i++) derived_get(slow[i], snapshot, NULL);
    leak_scan_get(snapshot, NULL);
    derived_get(&derived_contents, snapshot, NULL);
    return NULL;
}
