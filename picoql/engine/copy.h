// Copies a table's rows into a new database, with its indexes.
#ifndef PICOQL_ENGINE_COPY_H
#define PICOQL_ENGINE_COPY_H

#include "picoql/file/database.h"
#include "picoql/save.h"
#include "picoql/vtab/module.h"

struct picoql_copy {
    struct picoql_database database;
    struct picoql_run run;
    bool has_keys;              // or else there are no primary keys and no indexes, and rowids count from 1
    picoql_choice *is_wanted;   // or NULL, for all columns
    sqlite3_str *late_indexes;  // gets the statements for indexes on other values than integers
};

// A failure is in `run.error` or in the database's pages.
bool picoql_copy_table(struct picoql_copy *copy, const struct picoql_binding *binding);

#endif
