// A schema: tables, the views over them, and their catalog. It never changes, and threads may share it.
//
// Views are SQL text that documents itself:
//
//     -- One row per job, with its owner.
//     -- extends: _jobs, users
//     CREATE VIEW jobs AS
//     SELECT j.*, u.email,
//            u.name AS owner  -- TEXT: Who queued it.
//     FROM _jobs j JOIN users u ON u.id = j.user_id;
//
// The comment lines right above CREATE VIEW are its doc. A trailing `-- TYPE: doc` documents the last name
// on its line, in the SELECT or in a column list after the view's name; comment lines right below continue
// it. Any other column takes its type and doc from the first table or view under `extends` that has one of
// that name. Names that start with '_' are private and need no doc. Views may come in any order, and use
// only SQLite's own functions. A view is unavailable when a table that it reads is.
//
// The catalog, live and saved, lists private names too:
//
//     _tables(name, doc, unavailable)    _columns(table_name, position, name, type, doc)
#ifndef PICOQL_SCHEMA_H
#define PICOQL_SCHEMA_H

#include "picoql/table.h"

#ifdef __cplusplus
extern "C" {
#endif

struct picoql_schema;

// Both lists end with NULL, and `views` may be NULL; each text holds any number of views. The tables must
// outlast the schema. Fails on a view that does not compile and on a public name with no doc.
struct picoql_schema *picoql_schema_create(const struct picoql_table *const *tables, const char *const *views,
                                           void *context, struct picoql_error *error);
void picoql_schema_destroy(struct picoql_schema *schema);

// Most of the time to create a schema goes into compiling its views, to learn their columns and the tables
// that they read. A program that starts often can learn that once, when it is built: the first returns it as
// text, to be freed with sqlite3_free, and the second takes that text for the same tables and views, or NULL.
char *picoql_schema_outline(const struct picoql_schema *schema);
struct picoql_schema *picoql_schema_create_outlined(const struct picoql_table *const *tables,
                                                    const char *const *views, const char *outline,
                                                    void *context, struct picoql_error *error);

#ifdef __cplusplus
}
#endif

#endif
