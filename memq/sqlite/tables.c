#include "memq/sqlite/tables.h"

#include <stdlib.h>

#include "memq/sqlite/cursor.h"
#include "memq/sqlite/values.h"
#include "picoql/base/base.h"

enum { MODULE = 0, SCHEMA = 1, TABLE = 2, FIRST_ARGUMENT = 3 };

static bool query(struct program *program, const char *setup, const char *sql, struct picoql_result *result,
                  struct picoql_error *error) {
    struct link *link = link_take(program, error);
    if (!link) return false;
    bool ok = (!setup || link_query(link, &(struct picoql_query){.sql = setup}, NULL, error)) &&
              link_query(link, &(struct picoql_query){.sql = sql}, result, error);
    link_give_back(link);
    return ok;
}

// SQLite hands an argument over as it was written. Gives its first name or string, and sets `*rest`.
static char *unquoted(const char *argument, const char **rest) {
    char quote = *argument, *text = sqlite3_mprintf("%s", argument), *to = text;
    *rest = "";
    if (!text || (quote != '\'' && quote != '"')) return text;
    for (argument++; *argument && (*argument != quote || *++argument == quote); argument++) *to++ = *argument;
    *to = '\0';
    *rest = argument + strspn(argument, " ");
    return text;
}

static bool add_column(struct table_shape *shape, char *name, const char *type) {
    struct column_shape *columns = reallocarray(shape->columns, shape->column_count + 1, sizeof *columns);
    if (columns) shape->columns = columns;
    if (!columns || !name) return sqlite3_free(name), false;
    struct column_shape column = {name, PICOQL_BLOB};
    while (column.type != PICOQL_NULL && strcmp(picoql_type_name(column.type), type) != 0) column.type--;
    columns[shape->column_count++] = column;
    return true;
}

// The columns are arguments, since SQLite may connect a table again after the program has ended.
static bool describe_table(struct table *table, int count, const char *const *arguments,
                           struct picoql_error *error) {
    bool ok = (table->shape.name = sqlite3_mprintf("%s", arguments[TABLE]));
    for (int i = FIRST_ARGUMENT; ok && i < count; i++) {
        const char *type;
        char *name = unquoted(arguments[i], &type);
        ok = add_column(&table->shape, name, type);
    }
    return ok || picoql_out_of_memory(error);
}

static bool describe_instances(struct table *table, int count, const char *const *arguments,
                               struct picoql_error *error) {
    if (count != FIRST_ARGUMENT + 1)
        return picoql_fail(error, PICOQL_ERROR_SQL,
                           "instances takes one type, as in instances('struct node')");
    struct table_shape *shape = &table->shape;
    char *type = unquoted(arguments[FIRST_ARGUMENT], &(const char *){0}), *sql = NULL;
    // The server's names ignore case, and types' do not.
    if (type) shape->name = sqlite3_mprintf("%s %llx", type, value_hash(0, picoql_text(type)));
    if (shape->name) {
        shape->setup = sqlite3_mprintf("CREATE VIRTUAL TABLE IF NOT EXISTS temp.\"%w\" USING instances(%Q); ",
                                       shape->name, type);
        sql = sqlite3_mprintf("SELECT name, type FROM pragma_table_info(%Q)", shape->name);
    }
    struct picoql_result columns = {0};
    bool ok = shape->setup && sql ? query(table->client->program, shape->setup, sql, &columns, error)
                                  : picoql_out_of_memory(error);
    for (size_t i = 0; ok && i < columns.row_count; i++) {
        const struct picoql_value *row = picoql_result_row(&columns, i);
        ok = add_column(shape, sqlite3_mprintf("%s", row[0].bytes), row[1].bytes) ||
             picoql_out_of_memory(error);
    }
    picoql_result_deinit(&columns);
    sqlite3_free(sql);
    sqlite3_free(type);
    return ok;
}

static bool declare(sqlite3 *db, const struct table_shape *shape, struct picoql_error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "CREATE TABLE x(");
    for (const struct column_shape *each = shape->columns; each < shape->columns + shape->column_count;
         each++)
        sqlite3_str_appendf(sql, "%s\"%w\" %s", each == shape->columns ? "" : ", ", each->name,
                            each->type == PICOQL_NULL ? "" : picoql_type_name(each->type));
    sqlite3_str_appendall(sql, ")");
    char *text = sqlite3_str_finish(sql);
    if (!text) return picoql_out_of_memory(error);
    int status = sqlite3_declare_vtab(db, text);
    sqlite3_free(text);
    return status == SQLITE_OK || picoql_fail(error, PICOQL_ERROR_SQL, "%s", sqlite3_errmsg(db));
}

static int disconnect_table(sqlite3_vtab *base) {
    struct table_shape *shape = &((struct table *)base)->shape;
    for (int i = 0; i < shape->column_count; i++) sqlite3_free(shape->columns[i].name);
    free(shape->columns);
    sqlite3_free(shape->name);
    sqlite3_free(shape->setup);
    free(base);
    return SQLITE_OK;
}

static int connect_table(sqlite3 *db, void *client, int count, const char *const *arguments,
                         sqlite3_vtab **result, char **message) {
    // Otherwise the table would stay in the client's file, and a stranger's file could bring one along.
    if (sqlite3_stricmp(arguments[SCHEMA], "temp") != 0) {
        *message = sqlite3_mprintf("a program's table must be temporary: name it temp.%s", arguments[TABLE]);
        return SQLITE_ERROR;
    }
    struct table *table = calloc(1, sizeof *table);
    if (!table) return SQLITE_NOMEM;
    table->client = client;
    struct picoql_error error;
    bool is_described = sqlite3_stricmp(arguments[MODULE], "instances") == 0
                            ? describe_instances(table, count, arguments, &error)
                            : describe_table(table, count, arguments, &error);
    if (is_described && declare(db, &table->shape, &error)) {
        *result = &table->base;
        return SQLITE_OK;
    }
    disconnect_table(&table->base);
    *message = sqlite3_mprintf("%s", error.message);
    return error_code(&error);
}

// Were xCreate the same function as xConnect, the module's own name would become a table.
static int create_table(sqlite3 *db, void *client, int count, const char *const *arguments,
                        sqlite3_vtab **result, char **message) {
    return connect_table(db, client, count, arguments, result, message);
}

static int best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
    return plan_choose(&((struct table *)base)->shape, info);
}

const sqlite3_module tables_module = {
    .xCreate = create_table,
    .xConnect = connect_table,
    .xBestIndex = best_index,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_filter,
    .xNext = cursor_next,
    .xEof = cursor_is_at_end,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};

// A table from an earlier memq_connect() is dropped only if it differs, since one that is in use cannot be.
static int create_one(sqlite3 *db, const char *name, const char *columns) {
    char *definition = sqlite3_mprintf("\"%w\" USING memq(%s)", name, columns);
    sqlite3_stmt *earlier = NULL;
    int status = sqlite3_prepare_v2(db,
                                    "SELECT sql = 'CREATE VIRTUAL TABLE ' || ?2 FROM sqlite_temp_master"
                                    " WHERE name = ?1 AND sql GLOB 'CREATE VIRTUAL TABLE * USING memq(*'",
                                    -1, &earlier, NULL);
    sqlite3_bind_text(earlier, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_text(earlier, 2, definition, -1, SQLITE_STATIC);
    bool exists = status == SQLITE_OK && sqlite3_step(earlier) == SQLITE_ROW;
    bool is_same = exists && sqlite3_column_int(earlier, 0);
    sqlite3_finalize(earlier);
    if (status == SQLITE_OK && !is_same) {
        char *sql =
            exists ? sqlite3_mprintf("DROP TABLE temp.\"%w\"; CREATE VIRTUAL TABLE temp.%s", name, definition)
                   : sqlite3_mprintf("CREATE VIRTUAL TABLE temp.%s", definition);
        status = sql && definition ? sqlite3_exec(db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
        sqlite3_free(sql);
    }
    sqlite3_free(definition);
    return status;
}

bool tables_create(struct client *client, struct program *program, struct picoql_error *error) {
    static const char sql[] =
        "SELECT table_name, group_concat(printf('\"%w\" %s', name, type), ', ') FROM ("
        " SELECT * FROM _columns WHERE table_name IN ('_tables', '_columns')"
        " OR table_name NOT GLOB '_*' AND name NOT GLOB '_*' ORDER BY table_name, position) GROUP BY 1";
    struct picoql_result tables;
    if (!query(program, NULL, sql, &tables, error)) return false;
    bool ok = true;
    for (size_t i = 0; ok && i < tables.row_count; i++) {
        const struct picoql_value *row = picoql_result_row(&tables, i);
        ok = create_one(client->db, row[0].bytes, row[1].bytes) == SQLITE_OK ||
             picoql_fail(error, PICOQL_ERROR_SQL, "cannot make the temporary table %s: %s", row[0].bytes,
                         sqlite3_errmsg(client->db));
    }
    picoql_result_deinit(&tables);
    return ok;
}
