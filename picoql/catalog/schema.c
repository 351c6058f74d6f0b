#include <stdlib.h>

#include "picoql/base/base.h"
#include "picoql/catalog/catalog.h"
#include "picoql/query.h"
#include "picoql/vtab/plan.h"

struct picoql_block {
    struct picoql_block *previous;
    max_align_t bytes[];
};

void *picoql_schema_allocate(struct picoql_schema *schema, size_t size) {
    struct picoql_block *block = calloc(1, sizeof *block + size);
    if (!block) return NULL;
    block->previous = schema->blocks;
    schema->blocks = block;
    return block->bytes;
}

char *picoql_schema_copy(struct picoql_schema *schema, const char *text, size_t length) {
    char *copy = picoql_schema_allocate(schema, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

const struct picoql_relation *picoql_schema_find(const struct picoql_schema *schema, const char *name) {
    for (size_t i = 0; i < schema->count; i++)
        if (sqlite3_stricmp(schema->relations[i].name, name) == 0) return &schema->relations[i];
    return NULL;
}

const char *picoql_relation_unavailable(const struct picoql_schema *schema,
                                        const struct picoql_relation *relation, bool saving) {
    if (relation->binding) return picoql_binding_unavailable(relation->binding, saving);
    const char *reason = NULL;
    for (size_t i = 0; i < schema->table_count && !reason; i++)
        if (relation->reads[i]) reason = picoql_binding_unavailable(&schema->bindings[i], saving);
    return reason;
}

static bool check_table(const struct picoql_table *table, int column_count, struct picoql_error *error) {
    if (!table->array == !table->cursor.next)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "%s needs either an array or a cursor", table->name);
    if (column_count == 0 || column_count > PICOQL_MAX_COLUMNS)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "%s needs 1 to %d columns", table->name,
                           PICOQL_MAX_COLUMNS);
    for (const struct picoql_column *column = table->columns; column->name; column++) {
        const char *fault = NULL;
        if ((column->unique || column->find || column->pushdown) && column->type != PICOQL_INTEGER)
            fault = "only an integer can be a key";
        if (column->has_sentinel && (column->compute || column->type != PICOQL_INTEGER))
            fault = "only an integer member can have a sentinel";
        if (column->has_sentinel && (column->unique || column->pushdown == PICOQL_SORTED))
            fault = "a unique or sorted column cannot be NULL";
        if (column->pushdown == PICOQL_SORTED && !table->array) fault = "only an array can be sorted";
        if (fault)
            return picoql_fail(error, PICOQL_ERROR_FAILED, "%s.%s: %s", table->name, column->name, fault);
    }
    return true;
}

static bool add_table(struct picoql_schema *schema, const struct picoql_table *table, void *context,
                      struct picoql_error *error) {
    int count = 0;
    while (table->columns && table->columns[count].name) count++;
    if (!check_table(table, count, error)) return false;
    struct picoql_field *fields = picoql_schema_allocate(schema, count * sizeof *fields);
    if (!fields) return picoql_out_of_memory(error);
    for (int i = 0; i < count; i++) {
        const struct picoql_column *column = &table->columns[i];
        fields[i] =
            (struct picoql_field){table->name, i, column->name, picoql_type_name(column->type), column->doc};
    }
    struct picoql_binding *binding = &schema->bindings[schema->table_count++];
    *binding = (struct picoql_binding){.table = table, .context = context, .needs_hold = context != schema};
    schema->relations[schema->count++] = (struct picoql_relation){
        .name = table->name, .doc = table->doc, .fields = fields, .field_count = count, .binding = binding};
    return true;
}

static bool add_views(struct picoql_schema *schema, const char *text, struct picoql_error *error) {
    const char *start;
    size_t length;
    for (const char *lead = text; picoql_next_statement(&text, &start, &length); lead = text)
        if (!picoql_view_parse(schema, lead, start, text, &schema->relations[schema->count++], error))
            return false;
    return true;
}

static size_t count_relations(const struct picoql_table *const *tables, const char *const *views) {
    size_t count = 2, length;  // the catalog's own
    for (; *tables; tables++) count++;
    for (; views && *views; views++)
        for (const char *text = *views, *start; picoql_next_statement(&text, &start, &length);) count++;
    return count;
}

static bool add_relations(struct picoql_schema *schema, const struct picoql_table *const *tables,
                          const char *const *views, void *context, struct picoql_error *error) {
    size_t count = count_relations(tables, views);
    schema->relations = picoql_schema_allocate(schema, count * sizeof *schema->relations);
    schema->bindings = picoql_schema_allocate(schema, (count + 1) * sizeof *schema->bindings);
    if (!schema->relations || !schema->bindings) return picoql_out_of_memory(error);
    for (; *tables; tables++)
        if (!add_table(schema, *tables, context, error)) return false;
    if (!add_table(schema, &picoql_tables_table, schema, error) ||
        !add_table(schema, &picoql_columns_table, schema, error))
        return false;
    for (; views && *views; views++)
        if (!add_views(schema, *views, error)) return false;
    return true;
}

static bool lacks_doc(const char *name, const char *doc) { return name[0] != '_' && !(doc && *doc); }

static bool check_docs(const struct picoql_schema *schema, struct picoql_error *error) {
    for (size_t i = 0; i < schema->count; i++) {
        const struct picoql_relation *relation = &schema->relations[i];
        if (lacks_doc(relation->name, relation->doc))
            return picoql_fail(error, PICOQL_ERROR_FAILED, "%s is not documented", relation->name);
        for (int j = 0; j < relation->field_count && relation->name[0] != '_'; j++)
            if (lacks_doc(relation->fields[j].name, relation->fields[j].doc))
                return picoql_fail(error, PICOQL_ERROR_FAILED, "%s.%s is not documented", relation->name,
                                   relation->fields[j].name);
    }
    return true;
}

struct picoql_schema *picoql_schema_create(const struct picoql_table *const *tables, const char *const *views,
                                           void *context, struct picoql_error *error) {
    return picoql_schema_create_outlined(tables, views, NULL, context, error);
}

struct picoql_schema *picoql_schema_create_outlined(const struct picoql_table *const *tables,
                                                    const char *const *views, const char *outline,
                                                    void *context, struct picoql_error *error) {
    struct picoql_schema *schema = calloc(1, sizeof *schema);
    if (!schema) {
        picoql_out_of_memory(error);
        return NULL;
    }
    if (add_relations(schema, tables, views, context, error) &&
        picoql_schema_compile(schema, outline, error) && check_docs(schema, error))
        return schema;
    picoql_schema_destroy(schema);
    return NULL;
}

void picoql_schema_destroy(struct picoql_schema *schema) {
    if (!schema) return;
    for (struct picoql_block *block; (block = schema->blocks); free(block)) schema->blocks = block->previous;
    sqlite3_free(schema->image);
    free(schema);
}
