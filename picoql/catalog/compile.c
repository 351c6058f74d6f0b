// Builds a schema once in SQLite, to check it and to learn each view's columns and tables, and makes its
// image.
#include "picoql/base/base.h"
#include "picoql/catalog/catalog.h"
#include "picoql/token.h"
#include "picoql/vtab/module.h"

static bool refuse(sqlite3 *db, const struct picoql_relation *relation, struct picoql_error *error) {
    return picoql_fail(error, PICOQL_ERROR_FAILED, "%s: %s", relation->name, sqlite3_errmsg(db));
}

static char *virtual_table_statement(const struct picoql_relation *table) {
    return sqlite3_mprintf("CREATE VIRTUAL TABLE \"%w\" USING " PICOQL_MODULE_NAME, table->name);
}

static bool create(sqlite3 *db, const struct picoql_relation *relation, struct picoql_error *error) {
    char *sql = relation->binding ? virtual_table_statement(relation) : sqlite3_mprintf("%s", relation->sql);
    if (!sql) return picoql_out_of_memory(error);
    bool ok = sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || refuse(db, relation, error);
    sqlite3_free(sql);
    return ok;
}

static bool list_fields(struct picoql_schema *schema, sqlite3_stmt *select, struct picoql_relation *view) {
    view->field_count = sqlite3_column_count(select);
    view->fields = picoql_schema_allocate(schema, view->field_count * sizeof *view->fields);
    if (!view->fields) return false;
    for (int i = 0; i < view->field_count; i++) {
        const char *name = sqlite3_column_name(select, i);
        if (name) name = picoql_schema_copy(schema, name, strlen(name));
        if (!name) return false;
        view->fields[i] = (struct picoql_field){.table_name = view->name, .position = i, .name = name};
    }
    return true;
}

static bool describe(struct picoql_schema *schema, sqlite3 *db, struct picoql_module *module,
                     struct picoql_relation *view, struct picoql_error *error) {
    module->planned = view->reads = picoql_schema_allocate(schema, schema->table_count * sizeof *view->reads);
    char *sql = view->reads ? sqlite3_mprintf("SELECT * FROM \"%w\"", view->name) : NULL;
    if (!sql) return picoql_out_of_memory(error);
    sqlite3_stmt *select;
    bool ok = sqlite3_prepare_v2(db, sql, -1, &select, NULL) == SQLITE_OK
                  ? list_fields(schema, select, view) || picoql_out_of_memory(error)
                  : refuse(db, view, error);
    sqlite3_finalize(select);
    sqlite3_free(sql);
    return ok;
}

// A line for each view: a digit for each table that says whether it is read, then a tab before each column.
char *picoql_schema_outline(const struct picoql_schema *schema) {
    sqlite3_str *outline = sqlite3_str_new(NULL);
    for (size_t i = schema->table_count; i < schema->count; i++) {
        const struct picoql_relation *view = &schema->relations[i];
        for (size_t table = 0; table < schema->table_count; table++)
            sqlite3_str_appendf(outline, "%d", view->reads[table]);
        for (int field = 0; field < view->field_count; field++)
            sqlite3_str_appendf(outline, "\t%s", view->fields[field].name);
        sqlite3_str_appendall(outline, "\n");
    }
    return sqlite3_str_finish(outline);
}

static bool take_outline(struct picoql_schema *schema, const char **outline, struct picoql_relation *view,
                         struct picoql_error *error) {
    const char *next = *outline, *end = strchr(next, '\n');
    if (!end || strspn(next, "01") != schema->table_count)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "%s: the outline is of another schema", view->name);
    view->reads = picoql_schema_allocate(schema, schema->table_count * sizeof *view->reads);
    for (const char *letter = next; letter < end; letter++) view->field_count += *letter == '\t';
    view->fields = picoql_schema_allocate(schema, view->field_count * sizeof *view->fields);
    if (!view->reads || !view->fields) return picoql_out_of_memory(error);
    for (size_t table = 0; table < schema->table_count; table++) view->reads[table] = *next++ == '1';
    for (int i = 0; i < view->field_count; i++) {
        size_t length = strcspn(++next, "\t\n");
        view->fields[i] =
            (struct picoql_field){view->name, i, .name = picoql_schema_copy(schema, next, length)};
        if (!view->fields[i].name) return picoql_out_of_memory(error);
        next += length;
    }
    *outline = end + 1;
    return true;
}

static struct picoql_field *find_field(struct picoql_field *fields, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (sqlite3_stricmp(fields[i].name, name) == 0) return &fields[i];
    return NULL;
}

static void copy_doc(struct picoql_field *field, const struct picoql_field *from) {
    field->type = from->type;
    field->doc = from->doc;
}

static bool apply_notes(const struct picoql_relation *view, struct picoql_error *error) {
    for (int i = 0; i < view->note_count; i++) {
        struct picoql_field *field = find_field(view->fields, view->field_count, view->notes[i].name);
        if (!field)
            return picoql_fail(error, PICOQL_ERROR_FAILED, "%s documents %s, which is none of its columns",
                               view->name, view->notes[i].name);
        copy_doc(field, &view->notes[i]);
    }
    return true;
}

static bool inherit(const struct picoql_schema *schema, const struct picoql_relation *view, size_t depth,
                    struct picoql_error *error) {
    if (!view->extends) return true;
    if (depth > schema->count)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "%s extends itself", view->name);
    for (struct picoql_token token = picoql_token_at(view->extends); token.kind != PICOQL_TOKEN_END;
         token = picoql_token_at(token.end)) {
        if (token.kind != PICOQL_TOKEN_WORD) continue;
        char name[128];
        sqlite3_snprintf(sizeof name, name, "%.*s", (int)(token.end - token.start), token.start);
        const struct picoql_relation *base = picoql_schema_find(schema, name);
        if (!base)
            return picoql_fail(error, PICOQL_ERROR_FAILED, "%s extends %s, which does not exist", view->name,
                               name);
        if (!inherit(schema, base, depth + 1, error)) return false;
        for (int i = 0; i < view->field_count; i++) {
            const struct picoql_field *from =
                find_field(base->fields, base->field_count, view->fields[i].name);
            if (from && !view->fields[i].doc) copy_doc(&view->fields[i], from);
        }
    }
    return true;
}

static bool describe_views(struct picoql_schema *schema, struct picoql_error *error) {
    struct picoql_run run = {0};
    struct picoql_module module = {.bindings = schema->bindings, .run = &run};
    sqlite3 *db;
    // As untrusting as the engine, so that a view which it would refuse fails here.
    bool ok = (sqlite3_open(":memory:", &db) == SQLITE_OK &&
               sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL) == SQLITE_OK &&
               picoql_module_register(&module, db) == SQLITE_OK) ||
              picoql_out_of_memory(error);
    for (size_t i = 0; ok && i < schema->count; i++) ok = create(db, &schema->relations[i], error);
    for (size_t i = schema->table_count; ok && i < schema->count; i++)
        ok = describe(schema, db, &module, &schema->relations[i], error);
    sqlite3_close(db);
    return ok;
}

static bool make_image(struct picoql_schema *schema, struct picoql_error *error) {
    struct picoql_database database;
    picoql_database_begin(&database, -1, PICOQL_MAX_PAGE_BYTES);
    for (const struct picoql_relation *each = schema->relations; each < schema->relations + schema->count;
         each++)
        if (each->binding)
            picoql_database_declare(&database, "table", each->name, each->name, 0,
                                    virtual_table_statement(each));
        else
            picoql_view_declare(each, &database);
    if (picoql_database_finish(&database, 0, 0) != 0) return picoql_out_of_memory(error);
    schema->image = database.pages.pending.bytes;
    schema->image_size = (sqlite3_int64)database.pages.pending.size;
    return true;
}

bool picoql_schema_compile(struct picoql_schema *schema, const char *outline, struct picoql_error *error) {
    struct picoql_relation *views = schema->relations + schema->table_count,
                           *end = schema->relations + schema->count;
    if (!outline && !describe_views(schema, error)) return false;
    for (struct picoql_relation *view = views; view < end; view++)
        if ((outline && !take_outline(schema, &outline, view, error)) || !apply_notes(view, error))
            return false;
    for (struct picoql_relation *view = views; view < end; view++)
        if (!inherit(schema, view, 0, error)) return false;
    return make_image(schema, error);
}
