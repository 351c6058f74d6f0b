// The inside of a schema.
#ifndef PICOQL_CATALOG_CATALOG_H
#define PICOQL_CATALOG_CATALOG_H

#include <sqlite3.h>

#include "picoql/file/database.h"
#include "picoql/schema.h"
#include "picoql/vtab/module.h"

// A row of `_columns`.
struct picoql_field {
    const char *table_name;
    int position;
    const char *name, *type, *doc;
};

// A table or a view.
struct picoql_relation {
    const char *name, *doc;
    struct picoql_field *fields;
    int field_count;

    const struct picoql_binding *binding;  // NULL for a view

    const char *sql;             // a view's CREATE statement
    const char *extends;         // the names on its `extends:` lines
    struct picoql_field *notes;  // the columns that its comments document
    int note_count;
    bool *reads;  // the tables that it needs, by position
};

struct picoql_schema {
    struct picoql_relation *relations;  // tables, then views
    struct picoql_binding *bindings;    // of the tables, in the same order; ends with {0}
    size_t count, table_count;
    unsigned char *image;  // a database of the CREATE statements, which each connection reads in place
    sqlite3_int64 image_size;
    struct picoql_block *blocks;
};

extern const struct picoql_table picoql_tables_table, picoql_columns_table;

// Zeroed memory, and copies of text, that last as long as the schema. NULL when memory runs out.
void *picoql_schema_allocate(struct picoql_schema *schema, size_t size);
char *picoql_schema_copy(struct picoql_schema *schema, const char *text, size_t length);

const struct picoql_relation *picoql_schema_find(const struct picoql_schema *schema, const char *name);

// Why a table or view cannot be read now, or NULL.
const char *picoql_relation_unavailable(const struct picoql_schema *schema,
                                        const struct picoql_relation *relation, bool saving);

// Reads a view's name and comments from its statement, `start` to `end`, and the text from `lead` up to it.
bool picoql_view_parse(struct picoql_schema *schema, const char *lead, const char *start, const char *end,
                       struct picoql_relation *view, struct picoql_error *error);

void picoql_view_declare(const struct picoql_relation *view, struct picoql_database *database);

// Makes the image, and has SQLite compile every view for its fields and `reads`. An outline, unless it is
// NULL, gives those instead.
bool picoql_schema_compile(struct picoql_schema *schema, const char *outline, struct picoql_error *error);

#endif
