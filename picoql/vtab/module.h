// The SQLite module behind every declared table: CREATE VIRTUAL TABLE name USING picoql.
#ifndef PICOQL_VTAB_MODULE_H
#define PICOQL_VTAB_MODULE_H

#include <sqlite3.h>

#include "picoql/base/run.h"
#include "picoql/extension.h"

#define PICOQL_MODULE_NAME "picoql"
#define PICOQL_MAKER_USAGE "write CREATE VIRTUAL TABLE temp.NAME USING %s('ARGUMENT')"

// A table, and the context of its callbacks.
struct picoql_binding {
    const struct picoql_table *table;
    void *context;
    bool needs_hold;  // its rows are the host's
};

// Why the table cannot be read now, or NULL.
const char *picoql_binding_unavailable(const struct picoql_binding *binding, bool saving);

// A schema's tables on one connection. It must outlast the connection.
struct picoql_module {
    const struct picoql_binding *bindings;  // ends with {0}
    struct picoql_run *run;
    bool *planned;  // when set, planning marks each table here, by position, and ignores availability
    struct picoql_vtab *used;  // the tables that this statement has read
    int plan_count;
};

int picoql_module_register(struct picoql_module *module, sqlite3 *db);

// One of the host's functions or makers, on one connection.
struct picoql_extension {
    struct picoql_module *module;
    void *context;
    const struct picoql_function *function;
    const struct picoql_maker *maker;
};

int picoql_module_add_function(struct picoql_module *module, sqlite3 *db,
                               const struct picoql_function *function, void *context);
int picoql_module_add_maker(struct picoql_module *module, sqlite3 *db, const struct picoql_maker *maker,
                            void *context);

// The methods of a maker's tables. Their context is a struct picoql_extension.
const sqlite3_module *picoql_made_table_methods(void);

// Takes xConnect's arguments. A failure lands in the run's error.
struct picoql_table *picoql_extension_make(const struct picoql_extension *extension, int count,
                                           const char *const *arguments);

// Drops what the statement's scans kept. Call it after finalising the statement, within the hold.
void picoql_module_end_statement(struct picoql_module *module);

// CREATE TABLE for a table's columns, to be freed with sqlite3_free.
char *picoql_table_definition(const struct picoql_table *table, bool with_primary_key);

// The first unique column, or NULL.
const struct picoql_column *picoql_table_primary_key(const struct picoql_table *table);

// Whether rows that are alike differ in their rowids, in a table without a primary key.
bool picoql_table_has_unique_rowids(const struct picoql_table *table);

#endif
