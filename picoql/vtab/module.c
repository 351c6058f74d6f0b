#include "picoql/vtab/module.h"

#include <stdlib.h>

#include "picoql/base/base.h"
#include "picoql/vtab/column.h"
#include "picoql/vtab/plan.h"

// What a statement remembers of the lookups under one plan. The first is a scan, since most are the only
// one; the second within the same bounds builds the index. A sorted index is built at once.
struct lookup {
    struct lookup *next;
    char plan[PICOQL_PLAN_BYTES];
    int owner;  // 0 for a hash of the whole table, which is never replaced, so cursors can share it
    struct picoql_filter filter;
    struct picoql_index *index;
};

struct picoql_vtab {
    sqlite3_vtab base;
    struct picoql_module *module;
    const struct picoql_binding *binding;
    const struct picoql_maker *maker;  // of a table that is not the schema's, and so has its own binding
    struct picoql_binding own_binding;
    struct picoql_rows rows;
    bool used;
    struct picoql_vtab *next_used;
    struct lookup *lookups;
    struct cursor *spares;  // a correlated subquery reopens its cursor for each outer row
};

struct cursor {
    sqlite3_vtab_cursor base;
    const void *row;  // NULL at the end
    const struct picoql_column *columns;
    struct picoql_source source;
    struct picoql_key key;
    const struct picoql_index *index;
    uint32_t place;
    struct cursor *next_spare;
};

const char *picoql_binding_unavailable(const struct picoql_binding *binding, bool saving) {
    return binding->table->unavailable ? binding->table->unavailable(binding->context, saving) : NULL;
}

const struct picoql_column *picoql_table_primary_key(const struct picoql_table *table) {
    for (const struct picoql_column *column = table->columns; column->name; column++)
        if (column->unique) return column;
    return NULL;
}

char *picoql_table_definition(const struct picoql_table *table, bool with_primary_key) {
    const struct picoql_column *key = with_primary_key ? picoql_table_primary_key(table) : NULL;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "CREATE TABLE \"%w\" (", table->name);
    for (const struct picoql_column *column = table->columns; column->name; column++) {
        sqlite3_str_appendf(sql, "\n  \"%w\" %s%s", column->name, picoql_type_name(column->type),
                            column == key ? " PRIMARY KEY" : "");
        if (column->generated) sqlite3_str_appendf(sql, " AS (%s)", column->generated);
        sqlite3_str_appendall(sql, column[1].name ? "," : "\n)");
    }
    return sqlite3_str_finish(sql);
}

static int declare(sqlite3 *db, struct picoql_module *module, const struct picoql_binding *binding,
                   sqlite3_vtab **result) {
    char *definition = picoql_table_definition(binding->table, false);
    int status = definition ? sqlite3_declare_vtab(db, definition) : SQLITE_NOMEM;
    sqlite3_free(definition);
    if (status != SQLITE_OK) return status;

    struct picoql_vtab *vtab = malloc(sizeof *vtab);
    if (!vtab) return SQLITE_NOMEM;
    *vtab = (struct picoql_vtab){
        .module = module,
        .binding = binding,
        .rows = {.table = binding->table, .context = binding->context, .run = module->run}};
    *result = &vtab->base;
    return SQLITE_OK;
}

static int connect_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **result, char **message) {
    (void)count, (void)message;
    struct picoql_module *module = context;
    const struct picoql_binding *binding = module->bindings;
    while (binding->table && sqlite3_stricmp(binding->table->name, arguments[2]) != 0) binding++;
    if (!binding->table) return SQLITE_ERROR;
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    return declare(db, module, binding, result);
}

static int connect_made_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                              sqlite3_vtab **result, char **message) {
    (void)message;
    const struct picoql_extension *extension = context;
    struct picoql_table *table = picoql_extension_make(extension, count, arguments);
    if (!table) return SQLITE_ERROR;
    struct picoql_binding binding = {.table = table, .context = table, .needs_hold = true};
    int status = declare(db, extension->module, &binding, result);
    if (status != SQLITE_OK) {
        extension->maker->destroy(table);
        return status;
    }
    struct picoql_vtab *vtab = (struct picoql_vtab *)*result;
    vtab->maker = extension->maker;
    vtab->own_binding = binding;
    vtab->binding = &vtab->own_binding;
    return SQLITE_OK;
}

// Were xCreate the same function as xConnect, the module's own name would become a table.
static int create_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                        sqlite3_vtab **result, char **message) {
    return connect_table(db, context, count, arguments, result, message);
}

static int create_made_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                             sqlite3_vtab **result, char **message) {
    return connect_made_table(db, context, count, arguments, result, message);
}

void picoql_module_end_statement(struct picoql_module *module) {
    for (; module->used; module->used = module->used->next_used) {
        struct picoql_vtab *vtab = module->used;
        vtab->used = vtab->rows.listed = false;
        for (struct lookup *lookup; (lookup = vtab->lookups); free(lookup)) {
            vtab->lookups = lookup->next;
            picoql_index_destroy(lookup->index);
        }
    }
    module->plan_count = 0;
}

static int disconnect_table(sqlite3_vtab *base) {
    struct picoql_vtab *vtab = (struct picoql_vtab *)base;
    if (vtab->used) picoql_module_end_statement(vtab->module);
    for (struct cursor *cursor; (cursor = vtab->spares); free(cursor)) {
        vtab->spares = cursor->next_spare;
        picoql_source_deinit(&cursor->source);
    }
    if (vtab->maker) vtab->maker->destroy(vtab->own_binding.context);
    free(vtab);
    return SQLITE_OK;
}

static int best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
    struct picoql_vtab *vtab = (struct picoql_vtab *)base;
    struct picoql_module *module = vtab->module;
    if (module->planned) {
        module->planned[vtab->binding - module->bindings] = true;
    } else {
        const char *reason = picoql_binding_unavailable(vtab->binding, module->run->saving);
        if (reason) {
            picoql_fail(&module->run->error, PICOQL_ERROR_UNAVAILABLE, "%s", reason);
            return SQLITE_ERROR;
        }
    }
    if (!module->planned) module->run->needs_full_hold |= vtab->binding->table->needs_full_hold;
    info->idxNum = ++module->plan_count;
    return picoql_plan_choose(vtab->rows.table, info);
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
    struct picoql_vtab *vtab = (struct picoql_vtab *)base;
    struct cursor *cursor = vtab->spares;
    if (cursor) {
        vtab->spares = cursor->next_spare;
    } else {
        cursor = calloc(1, sizeof *cursor);
        if (!cursor || !picoql_source_init(&cursor->source, &vtab->rows)) {
            free(cursor);
            return SQLITE_NOMEM;
        }
        cursor->columns = vtab->rows.table->columns;
    }
    *result = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    struct picoql_vtab *vtab = (struct picoql_vtab *)base->pVtab;
    picoql_source_close(&cursor->source);
    cursor->next_spare = vtab->spares;
    vtab->spares = cursor;
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    if (cursor->index) {
        cursor->row =
            picoql_index_next(cursor->index, cursor->key.hash, &cursor->place, &cursor->source.position);
        return SQLITE_OK;
    }
    do cursor->row = picoql_source_next(&cursor->source);
    while (cursor->row && cursor->key.count &&
           picoql_hash_row(&cursor->key, &cursor->source.scan, cursor->row) != cursor->key.hash);
    return cursor->row || cursor->source.rows->run->error.kind == PICOQL_OK ? SQLITE_OK : SQLITE_ERROR;
}

// Sets `cursor->index` when this lookup deserves one.
static bool choose_index(struct picoql_vtab *vtab, struct cursor *cursor, int plan_number, const char *plan) {
    const struct picoql_filter *filter = &cursor->source.filter;
    int owner = filter->count || cursor->key.order ? plan_number : 0;
    struct lookup *lookup = vtab->lookups;
    while (lookup && (lookup->owner != owner || strcmp(lookup->plan, plan) != 0)) lookup = lookup->next;
    if (!lookup) {
        lookup = malloc(sizeof *lookup);
        if (!lookup) return picoql_out_of_memory(&vtab->rows.run->error);
        *lookup = (struct lookup){.next = vtab->lookups, .owner = owner, .filter = *filter};
        memcpy(lookup->plan, plan, strlen(plan) + 1);
        vtab->lookups = lookup;
        if (!cursor->key.order) return true;
    }
    if (memcmp(lookup->filter.columns, filter->columns, filter->count * sizeof *filter->columns) != 0) {
        picoql_index_destroy(lookup->index);
        lookup->index = NULL;
        lookup->filter = *filter;
        return true;
    }
    if (!lookup->index) lookup->index = picoql_index_create(&vtab->rows, filter, &cursor->key);
    cursor->index = lookup->index;
    return cursor->index;
}

static bool start_using(struct picoql_vtab *vtab) {
    if (vtab->binding->needs_hold && !picoql_run_start_reading(vtab->rows.run)) return false;
    vtab->used = true;
    vtab->next_used = vtab->module->used;
    vtab->module->used = vtab;
    return true;
}

static int filter_rows(sqlite3_vtab_cursor *base, int plan_number, const char *plan, int count,
                       sqlite3_value **arguments) {
    (void)count;
    struct cursor *cursor = (struct cursor *)base;
    struct picoql_vtab *vtab = (struct picoql_vtab *)base->pVtab;
    picoql_source_close(&cursor->source);
    cursor->row = cursor->index = NULL;
    if (!vtab->used && !start_using(vtab)) return SQLITE_ERROR;
    if (!picoql_plan_apply(vtab->rows.table, plan, arguments, &cursor->source.filter, &cursor->key))
        return SQLITE_OK;
    if ((cursor->key.count || cursor->key.order) && !choose_index(vtab, cursor, plan_number, plan))
        return SQLITE_ERROR;
    if (cursor->index)
        cursor->place = picoql_index_first(cursor->index, cursor->key.hash);
    else if (!picoql_source_open(&cursor->source))
        return SQLITE_ERROR;
    return next_row(base);
}

static int at_end(sqlite3_vtab_cursor *base) { return !((struct cursor *)base)->row; }

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int position) {
    struct cursor *cursor = (struct cursor *)base;
    struct picoql_value value =
        picoql_read_column(&cursor->columns[position], &cursor->source.scan, cursor->row);
    switch (value.type) {
    case PICOQL_NULL: return cursor->source.rows->run->error.kind == PICOQL_OK ? SQLITE_OK : SQLITE_ERROR;
    case PICOQL_INTEGER: sqlite3_result_int64(result, value.integer); break;
    case PICOQL_REAL: sqlite3_result_double(result, value.real); break;
    case PICOQL_TEXT: sqlite3_result_text(result, value.bytes, (int)value.size, SQLITE_TRANSIENT); break;
    case PICOQL_BLOB: sqlite3_result_blob(result, value.bytes, (int)value.size, SQLITE_TRANSIENT); break;
    }
    return SQLITE_OK;
}

// Whether every pass counts rows from the first, whatever its bounds.
static bool has_fixed_positions(const struct picoql_column *columns) {
    for (const struct picoql_column *column = columns; column->name; column++)
        if (column->find || column->pushdown == PICOQL_KEY || column->pushdown == PICOQL_RANGE) return false;
    return true;
}

bool picoql_table_has_unique_rowids(const struct picoql_table *table) {
    return table->rowid || has_fixed_positions(table->columns);
}

static uint64_t hash_all_columns(struct cursor *cursor) {
    uint64_t hash = 0;
    for (const struct picoql_column *column = cursor->columns; column->name; column++)
        hash = picoql_hash_value(hash, picoql_read_column(column, &cursor->source.scan, cursor->row));
    return hash;
}

// SQLite tells rows apart by rowid in an OR of lookups and in a RIGHT JOIN, so a row's must be its own and
// must not depend on the plan.
static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    struct cursor *cursor = (struct cursor *)base;
    const struct picoql_table *table = cursor->source.rows->table;
    const struct picoql_column *key = picoql_table_primary_key(table);
    if (key)
        *rowid = picoql_read_column(key, &cursor->source.scan, cursor->row).integer;
    else if (table->rowid)
        *rowid = table->rowid(cursor->row);
    else if (has_fixed_positions(cursor->columns))
        *rowid = (sqlite3_int64)cursor->source.position;
    else
        *rowid = (sqlite3_int64)hash_all_columns(cursor);
    return SQLITE_OK;
}

#define METHODS(create, connect)                                                                             \
    {                                                                                                        \
        .xCreate = (create), .xConnect = (connect), .xBestIndex = best_index,                                \
        .xDisconnect = disconnect_table, .xDestroy = disconnect_table, .xOpen = open_cursor,                 \
        .xClose = close_cursor, .xFilter = filter_rows, .xNext = next_row, .xEof = at_end,                   \
        .xColumn = read_column, .xRowid = read_rowid,                                                        \
    }

int picoql_module_register(struct picoql_module *module, sqlite3 *db) {
    static const sqlite3_module methods = METHODS(create_table, connect_table);
    return sqlite3_create_module(db, PICOQL_MODULE_NAME, &methods, module);
}

const sqlite3_module *picoql_made_table_methods(void) {
    static const sqlite3_module methods = METHODS(create_made_table, connect_made_table);
    return &methods;
}
