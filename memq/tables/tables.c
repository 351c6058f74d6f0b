#include "memq/tables/tables.h"

#include "memq/common/array.h"
#include "memq/tables/base/analyses.h"
#include "sql/embedded.h"

enum { MAX_TABLES = 128 };

#define TABLE_ADDRESS(name) &name##_table,

struct picoql_schema *tables_create_schema(struct picoql_error *error) {
    static const struct picoql_table *tables[MAX_TABLES] = {MEMQ_TABLES(TABLE_ADDRESS)};
    const struct picoql_table **end = tables;
    while (*end) end++;
    for (const struct listed_analysis *analysis = listed_analyses; analysis->name; analysis++)
        for (const struct picoql_table *const *table = analysis->part->tables; *table; table++)
            *end++ = *table;

    size_t count = 0;
    while (sql_schema_files[count].name) count++;
    const char *views[count + 1];
    for (size_t i = 0; i <= count; i++) views[i] = sql_schema_files[i].text;
    return picoql_schema_create(tables, views, NULL, error);
}

void *tables_work_ahead(void *unused) {
    const struct picoql_table *const slow[] = {&functions_table, &accesses_table, &basic_blocks_table,
                                               &leaks_table};
    struct picoql_array rows;
    for (size_t i = 0; i < COUNT_OF(slow); i++) slow[i]->array(NULL, &rows);
    return unused;
}
