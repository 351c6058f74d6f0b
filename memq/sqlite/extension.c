// The loadable extension, which gives any SQLite client memq's functions and a running program's tables.
//
//     .load /usr/libexec/memq/sqlite/memq
//     SELECT memq_connect(4242);
//     SELECT place(function, file, line), human_size(live_bytes) FROM sites ORDER BY live_bytes DESC LIMIT 5;
#include <stdlib.h>

#include "memq/common/sql_functions.h"
#include "memq/sqlite/instant.h"
#include "memq/sqlite/tables.h"
#include "memq/sqlite/values.h"

SQLITE_EXTENSION_INIT1

enum {
    OLDEST_SQLITE = 3037000,
    MAX_ARGUMENTS = 2,
    // Auxiliary data under a negative number is shared by a statement's calls and kept to its end, as
    // SQLite's own JSON functions rely on.
    INSTANT_SLOT = -0x6d656d71,
};

struct live_function {
    struct client *client;
    const char *name;
};

static void release_client(void *context) {
    struct client *client = context;
    if (--client->references) return;
    program_close(client->program);
    free(client);
}

static struct client *retain(struct client *client) {
    client->references++;
    return client;
}

static void connect_program(sqlite3_context *context, int count, sqlite3_value **arguments) {
    struct client *client = sqlite3_user_data(context);
    const char *target = count ? (const char *)sqlite3_value_text(arguments[0]) : NULL;
    if (count > 1 || (count && !target)) {
        sqlite3_result_error(context, "memq_connect() takes a pid or a socket", -1);
        return;
    }
    struct picoql_error error;
    struct program *program = program_open(target, client->db, &error);
    if (!program || !tables_create(client, program, &error)) {
        program_close(program);
        error_return(context, &error);
        return;
    }
    program_close(client->program);
    client->program = program;
    sqlite3_result_int64(context, program_pid(program));
}

static void call_server(sqlite3_context *context, int count, sqlite3_value **arguments) {
    const struct live_function *function = sqlite3_user_data(context);
    struct picoql_error error;
    struct instant *known = sqlite3_get_auxdata(context, INSTANT_SLOT);
    struct instant *instant = known ? known : instant_enter(function->client, NULL, &error);
    if (!instant) {
        error_return(context, &error);
        return;
    }
    instant_touch(instant);
    char sql[64];
    sqlite3_snprintf(sizeof sql, sql, "SELECT %s(%s)", function->name, count == 1 ? ":a" : ":a, :b");
    struct picoql_param params[MAX_ARGUMENTS] = {{.name = "a"}, {.name = "b"}};
    for (int i = 0; i < count && i < MAX_ARGUMENTS; i++) params[i].value = value_from_sqlite(arguments[i]);
    struct picoql_result result = {0};
    if (!instant_query(instant,
                       (struct picoql_query){.sql = sql, .params = params, .param_count = MAX_ARGUMENTS},
                       &result, &error))
        error_return(context, &error);
    else if (result.row_count)
        value_return(context, result.values[0]);
    picoql_result_deinit(&result);
    if (!known) sqlite3_set_auxdata(context, INSTANT_SLOT, instant, instant_leave);
}

static void release_function(void *context) {
    release_client(((struct live_function *)context)->client);
    free(context);
}

// No view or trigger in a stranger's file can read a program.
static int add_function(struct client *client, const struct sql_function *declared) {
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
    struct live_function *function = malloc(sizeof *function);
    if (!function) return SQLITE_NOMEM;
    *function = (struct live_function){retain(client), declared->name};
    return sqlite3_create_function_v2(client->db, declared->name, declared->argument_count, flags, function,
                                      call_server, NULL, NULL, release_function);
}

static int add_all(struct client *client) {
    sqlite3 *db = client->db;
    int status = sqlite3_create_module_v2(db, "memq", &tables_module, retain(client), release_client);
    if (status == SQLITE_OK)
        status = sqlite3_create_module_v2(db, "instances", &tables_module, retain(client), release_client);
    for (const struct sql_function *each = sql_functions; each->name && status == SQLITE_OK; each++)
        if (each->needs_program) status = add_function(client, each);
    if (status != SQLITE_OK) return status;
    return sqlite3_create_function_v2(db, "memq_connect", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, retain(client),
                                      connect_program, NULL, NULL, release_client);
}

// SQLite cannot replace a function while a statement runs, as one that loads the extension again does.
static bool has_function(sqlite3 *db, const char *call) {
    sqlite3_stmt *probe;
    int status = sqlite3_prepare_v2(db, call, -1, &probe, NULL);
    sqlite3_finalize(probe);
    return status == SQLITE_OK;
}

#define ENTRY_POINT __attribute__((visibility("default")))

// For a client that runs other people's SQL: only the functions that reach no program.
ENTRY_POINT int sqlite3_memq_functions_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    SQLITE_EXTENSION_INIT2(api);
    if (sqlite3_libversion_number() < OLDEST_SQLITE) {
        *message = sqlite3_mprintf("memq needs SQLite 3.37 or later, and this is %s", sqlite3_libversion());
        return SQLITE_ERROR;
    }
    int status = SQLITE_OK;
    if (has_function(db, "SELECT human_size(0)")) return status;
    for (const struct sql_function *each = sql_functions; each->name && status == SQLITE_OK; each++)
        if (!each->needs_program)
            status = sqlite3_create_function(db, each->name, each->argument_count,
                                             SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, NULL,
                                             each->call, NULL, NULL);
    if (status != SQLITE_OK) *message = sqlite3_mprintf("%s", sqlite3_errmsg(db));
    return status;
}

// SQLite derives this name from the file's.
ENTRY_POINT int sqlite3_memq_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    int status = sqlite3_memq_functions_init(db, message, api);
    if (status != SQLITE_OK || has_function(db, "SELECT memq_connect()")) return status;
    struct client *client = malloc(sizeof *client);
    if (!client) return SQLITE_NOMEM;
    *client = (struct client){.references = 1, .db = db};
    status = add_all(client);
    if (status != SQLITE_OK) *message = sqlite3_mprintf("%s", sqlite3_errmsg(db));
    release_client(client);
    return status;
}
