#include "memq/tables/tables.h"

#include "sql/embedded.h"

#define TABLE_ADDRESS(name) &name##_table,

struct picoql_schema *tables_create_schema(struct picoql_error *error) {
    static const struct picoql_table *const tables[] = {MEMQ_TABLES(TABLE_ADDRESS) NULL};
    size_t count = 0;
    while (sql_schema_files[count].name) count++;
    const char *views[count + 1];
    for (size_t i = 0; i <= count; i++) views[i] = sql_schema_files[i].text;
    return picoql_schema_create(tables, views, NULL, error);
}
