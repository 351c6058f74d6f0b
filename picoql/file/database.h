// A new SQLite database: its pages, its schema table and its header.
#ifndef PICOQL_FILE_DATABASE_H
#define PICOQL_FILE_DATABASE_H

#include "picoql/file/btree.h"
#include "picoql/file/record.h"

struct picoql_database {
    struct picoql_pages pages;
    struct picoql_buffer record;  // for anyone's record, between two calls
    struct picoql_btree schema;
    int64_t schema_count;
};

// With an `fd` of -1, the database is built in memory. It must stay in place until it is finished.
void picoql_database_begin(struct picoql_database *database, int fd, uint32_t page_size);

// Adds a row to sqlite_schema. Takes over `sql`, which is from sqlite3_mprintf and spelled as SQLite would
// keep it. A view and a virtual table have the root page 0.
void picoql_database_declare(struct picoql_database *database, const char *type, const char *name,
                             const char *table, uint32_t root, char *sql);

// Returns 0, or the errno of the first failure. For a database in memory, `pages.pending` is then the
// caller's to free, and empty after a failure.
int picoql_database_finish(struct picoql_database *database, int application_id, int user_version);

#endif
