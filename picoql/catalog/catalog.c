// The tables that describe a schema: SELECT name, doc FROM _columns WHERE table_name = 'jobs'.
#include "picoql/catalog/catalog.h"

struct table_row {
    const char *name, *doc, *unavailable;
};

struct walk {
    size_t relation;
    int field;
    struct table_row row;
};

static const void *next_table(struct picoql_scan *scan, void *state) {
    const struct picoql_schema *schema = scan->context;
    struct walk *walk = state;
    if (walk->relation == schema->count) return NULL;
    const struct picoql_relation *relation = &schema->relations[walk->relation++];
    walk->row = (struct table_row){relation->name, relation->doc,
                                   picoql_relation_unavailable(schema, relation, scan->saving)};
    return &walk->row;
}

static const void *next_column(struct picoql_scan *scan, void *state) {
    const struct picoql_schema *schema = scan->context;
    struct walk *walk = state;
    for (; walk->relation < schema->count; walk->relation++, walk->field = 0) {
        const struct picoql_relation *relation = &schema->relations[walk->relation];
        if (walk->field < relation->field_count) return &relation->fields[walk->field++];
    }
    return NULL;
}

const struct picoql_table picoql_tables_table = {
    .name = "_tables",
    .doc = "One row per table or view.",
    .cursor = {.state_size = sizeof(struct walk), .row_size = sizeof(struct table_row), .next = next_table},
    .typical_rows = 100,
    .columns = PICOQL_COLUMNS(
        PICOQL_STRING(struct table_row, name, "Its name; private when it starts with an underscore."),
        PICOQL_STRING(struct table_row, doc, "What its rows are."),
        PICOQL_STRING(struct table_row, unavailable, "Why it cannot be queried; NULL when it can.")),
};

const struct picoql_table picoql_columns_table = {
    .name = "_columns",
    .doc = "One row per column of a table or view.",
    .cursor = {.state_size = sizeof(struct walk), .next = next_column},
    .typical_rows = 1000,
    .columns =
        PICOQL_COLUMNS(PICOQL_STRING(struct picoql_field, table_name, "The table or view."),
                       PICOQL_INT(struct picoql_field, position, "Its place among the columns, from 0."),
                       PICOQL_STRING(struct picoql_field, name, "Its name."),
                       PICOQL_STRING(struct picoql_field, type, "INTEGER, REAL, TEXT or BLOB."),
                       PICOQL_STRING(struct picoql_field, doc, "What it means.")),
};
