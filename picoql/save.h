// Saves a schema as a plain SQLite file: real tables, their indexes, the views and the catalog.
#ifndef PICOQL_SAVE_H
#define PICOQL_SAVE_H

#include "picoql/query.h"
#include "picoql/schema.h"

#ifdef __cplusplus
extern "C" {
#endif

// Stores some of a schema's tables in another form than plain rows. The catalog stays as it is.
struct picoql_layout {
    const struct picoql_table *const *tables;  // saved after the schema's, in this order; NULL at the end
    void *context;                             // for their callbacks
    const struct picoql_layout_view {
        const char *table;   // of the schema, whose rows are then not saved; NULL at the end
        const char *select;  // gives the same rows from `tables`
    } * views;
};

struct picoql_save_options {
    struct picoql_file_format format;
    bool sync;                        // reach the disk before the rename
    struct picoql_progress progress;  // optional; called a few times a second
    bool is_small;                    // a hint: use pages that waste less space, but make large tables deeper
    const char *name;                 // optional: what an error calls the file, in place of its path
    const struct picoql_layout *layout;  // optional
};

// The caller keeps the structures still, with picoql_server_hold for instance. The file is written under a
// temporary name and renamed, so `path` is replaced whole or not at all. Unavailable tables and views are
// left out, and their reasons stay in `_tables`.
bool picoql_save(const struct picoql_schema *schema, const char *path,
                 const struct picoql_save_options *options, struct picoql_error *error);

// Whether a column is wanted or, when `column` is NULL, its table.
typedef bool picoql_choice(const struct picoql_table *table, const struct picoql_column *column);

// The rows of the available tables that `is_wanted` picks, as the bytes of a SQLite database with no keys, no
// indexes and no views. The other columns are NULL, and are not computed. Free the bytes with sqlite3_free.
void *picoql_serialize(const struct picoql_schema *schema, picoql_choice *is_wanted, size_t *size,
                       struct picoql_error *error);

#ifdef __cplusplus
}
#endif

#endif
