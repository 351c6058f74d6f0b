#include <stdlib.h>

#include "picoql/base/base.h"
#include "picoql/catalog/catalog.h"
#include "picoql/engine/engine.h"

int picoql_execute(sqlite3 *db, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    int status = sql ? sqlite3_exec(db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status;
}

void picoql_limits_fill_defaults(struct picoql_limits *limits) {
    if (!limits->statement_bytes) limits->statement_bytes = (size_t)1 << 20;
    if (!limits->result_bytes) limits->result_bytes = (size_t)1 << 30;
    if (!limits->working_bytes) limits->working_bytes = (size_t)2 << 30;
    if (!limits->temp_bytes) limits->temp_bytes = (size_t)1 << 30;
    if (limits->statement_seconds <= 0) limits->statement_seconds = 60;
    if (limits->transaction_seconds <= 0) limits->transaction_seconds = 60;
    if (limits->connections <= 0) limits->connections = 64;
}

// Attached files inherit the read-only flag; temporary tables do not.
static int open_database(struct picoql_engine *engine, const char *path,
                         const struct picoql_engine_options *options) {
    engine->options = *options;
    picoql_limits_fill_defaults(&engine->options.limits);
    return sqlite3_open_v2(path, &engine->db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
}

static void begin_own_statement(struct picoql_engine *engine) {
    const struct picoql_limits *limits = &engine->options.limits;
    picoql_run_begin(&engine->run, limits->statement_seconds, limits->working_bytes);
}

static int finish_opening(struct picoql_engine *engine) {
    begin_own_statement(engine);
    int status = picoql_engine_guard(engine);
    const struct picoql_engine_options *options = &engine->options;
    engine->module.run = &engine->run;
    if (status == SQLITE_OK && options->add_functions)
        status = options->add_functions(options->context, engine->db);
    for (const struct picoql_function *each = options->functions; status == SQLITE_OK && each && each->name;
         each++)
        status = picoql_module_add_function(&engine->module, engine->db, each, options->context);
    for (const struct picoql_maker *each = options->makers; status == SQLITE_OK && each && each->name; each++)
        status = picoql_module_add_maker(&engine->module, engine->db, each, options->context);
    return status;
}

bool picoql_engine_open_live(struct picoql_engine *engine, const struct picoql_schema *schema,
                             const struct picoql_engine_options *options, struct picoql_error *error) {
    engine->module = (struct picoql_module){.bindings = schema->bindings, .run = &engine->run};
    int status = open_database(engine, ":memory:", options);
    if (status == SQLITE_OK) status = picoql_module_register(&engine->module, engine->db);
    if (status == SQLITE_OK)
        status = sqlite3_deserialize(engine->db, "main", schema->image, schema->image_size,
                                     schema->image_size, SQLITE_DESERIALIZE_READONLY);
    if (status == SQLITE_OK) status = finish_opening(engine);
    if (status == SQLITE_OK) return true;
    picoql_engine_close(engine);
    return picoql_fail(error, PICOQL_ERROR_FAILED, "cannot open a connection: %s", sqlite3_errstr(status));
}

bool picoql_engine_open_file(struct picoql_engine *engine, const char *path,
                             const struct picoql_engine_options *options, struct picoql_error *error) {
    char *absolute = picoql_file_check(path, &options->format, error);
    if (!absolute) return false;
    int status = open_database(engine, absolute, options);
    free(absolute);
    if (status == SQLITE_OK) status = finish_opening(engine);
    if (status == SQLITE_OK) return true;
    picoql_engine_close(engine);
    return picoql_fail(error, PICOQL_ERROR_BAD_FILE, "cannot read %s: %s", path, sqlite3_errstr(status));
}

void picoql_engine_close(struct picoql_engine *engine) {
    sqlite3_close(engine->db);
    engine->db = NULL;
}

static int pin_name(void *script, int count, char **values, char **names) {
    (void)count, (void)names;
    sqlite3_str_appendf(script, "CREATE TEMP VIEW IF NOT EXISTS \"%w\" AS SELECT * FROM main.\"%w\";",
                        values[0], values[0]);
    return 0;
}

// SQLite looks for an unqualified name in every schema, so a table that this file lacks would quietly be
// answered from the attached one. A temporary view keeps the name on the missing table.
static int pin_unavailable_names(sqlite3 *db) {
    sqlite3_str *script = sqlite3_str_new(db);
    int status =
        sqlite3_exec(db, "SELECT name FROM main._tables WHERE unavailable NOTNULL", pin_name, script, NULL);
    if (status == SQLITE_OK) status = sqlite3_str_errcode(script);
    if (status == SQLITE_OK) status = picoql_execute(db, "%s", sqlite3_str_value(script));
    sqlite3_free(sqlite3_str_finish(script));
    return status;
}

bool picoql_engine_attach(struct picoql_engine *engine, const char *path, const char *name,
                          struct picoql_error *error) {
    char *absolute = picoql_file_check(path, &engine->options.format, error);
    if (!absolute) return false;
    begin_own_statement(engine);
    int status = engine->module.bindings ? SQLITE_OK : pin_unavailable_names(engine->db);
    if (status == SQLITE_OK) status = picoql_execute(engine->db, "ATTACH %Q AS %Q", absolute, name);
    free(absolute);
    return status == SQLITE_OK ||
           picoql_fail(error, status == SQLITE_ERROR ? PICOQL_ERROR_FAILED : PICOQL_ERROR_BAD_FILE,
                       "cannot attach %s: %s", path, sqlite3_errmsg(engine->db));
}

// A view's row means the same in either schema's table, so SQLite need only read the table again.
int picoql_engine_copy_views(struct picoql_engine *engine) {
    sqlite3_db_config(engine->db, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
    int status = picoql_execute(
        engine->db,
        "PRAGMA writable_schema = ON;"
        "INSERT INTO sqlite_temp_master SELECT * FROM main.sqlite_master"
        " WHERE type = 'view' AND name COLLATE NOCASE NOT IN (SELECT name FROM sqlite_temp_master);"
        "PRAGMA writable_schema = RESET");
    sqlite3_db_config(engine->db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 0, NULL);
    sqlite3_db_config(engine->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    return status;
}
