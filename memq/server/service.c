#include "memq/server/service.h"

#include <errno.h>
#include <unistd.h>

#include "memq/common/profile_format.h"
#include "memq/common/runtime_dir.h"
#include "memq/common/sql_functions.h"
#include "memq/profile/profile.h"
#include "memq/server/hold.h"
#include "memq/server/profile_file.h"
#include "memq/tables/tables.h"
#include "memq_config.h"
#include "picoql/json.h"

struct service service;

static struct runtime_entry entry;
static bool entry_is_link, was_saved_by_client;
static void *pause_owner;  // the client with whom the pause ends, if any

bool service_save(const char *path, struct picoql_save_options options, struct picoql_error *error) {
    return profile_file_save(service.server, service.schema, path, options, error);
}

bool service_was_saved_by_client(void) {
    return __atomic_exchange_n(&was_saved_by_client, false, __ATOMIC_SEQ_CST);
}

static json_t *run_status(const struct picoql_call *call, struct picoql_error *error) {
    (void)call;
    const struct run *run = &PROFILE->run;
    json_t *status = json_pack(
        "{ss si si so ss so sI sI}", "version", PACKAGE_VERSION, "pid", run->pid, "parent_pid",
        run->parent_pid, "command", picoql_value_to_json(picoql_text(run->command)), "state",
        tables_state_name(hold_state()), "profile", picoql_value_to_json(picoql_text(service.profile_path)),
        "instructions", (json_int_t)PROFILE->clock, "live_bytes", (json_int_t)PROFILE->heap.live_bytes);
    if (!status) picoql_fail(error, PICOQL_ERROR_FAILED, "the server is out of memory");
    return status;
}

// The hold waits until the program has come to rest.
static json_t *run_pause(const struct picoql_call *call, struct picoql_error *error) {
    bool keep = json_is_true(json_object_get(call->arguments, "keep"));
    if (hold_set_paused(true) || keep) shared_store(pause_owner, keep ? NULL : call->client);
    if (!picoql_server_hold(call->server, error)) return NULL;
    picoql_server_release(call->server);
    return json_object();
}

static json_t *run_resume(const struct picoql_call *call, struct picoql_error *error) {
    (void)call, (void)error;
    shared_store(pause_owner, NULL);
    return json_pack("{sb}", "was_paused", hold_set_paused(false));
}

static void on_disconnect(void *context, void *client) {
    (void)context;
    if (__atomic_compare_exchange_n(&pause_owner, &client, NULL, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        hold_set_paused(false);
}

static json_t *run_save(const struct picoql_call *call, struct picoql_error *error) {
    struct picoql_value path;
    if (!picoql_value_from_json(json_object_get(call->arguments, "path"), &path) ||
        path.type != PICOQL_TEXT) {
        picoql_fail(error, PICOQL_ERROR_PROTOCOL, "save needs a \"path\"");
        return NULL;
    }
    if (!service_save(path.bytes, (struct picoql_save_options){.progress = call->progress}, error))
        return NULL;
    shared_store(was_saved_by_client, true);
    return json_object();
}

static bool serve_on(const char *socket_path, struct picoql_error *error) {
    static const struct picoql_command commands[] = {
        {"status", run_status}, {"pause", run_pause}, {"resume", run_resume}, {"save", run_save}, {0}};
    struct picoql_server_options options = {
        .schema = service.schema,
        .socket_path = socket_path,
        .engine = {.format = PROFILE_FILE_FORMAT, .add_functions = sql_functions_register},
        .prepare = hold_prepare,
        .hold = hold_take,
        .release = hold_release,
        .commands = commands,
        .client_size = 1,  // Its address tells clients apart.
        .disconnect = on_disconnect,
    };
    service.server = picoql_server_start(&options, error);
    service.socket_path = socket_path;
    return service.server;
}

static bool serve(sqlite3_str *message, struct picoql_error *error) {
    char *problem = NULL;
    bool has_entry = runtime_dir_new_entry(PROFILE->run.pid, &entry, &problem);
    const char *chosen = PROFILE->run.settings.socket_path;
    if (!has_entry)
        sqlite3_str_appendf(message, "%s: %s\n",
                            chosen ? "`memq ps` will not show this process" : "no live queries", problem);
    sqlite3_free(problem);
    if (chosen) {
        if (!serve_on(chosen, error)) return false;
        entry_is_link = has_entry && symlink(chosen, entry.path) == 0;
        return true;
    }
    if (has_entry && serve_on(entry.path, error)) return true;
    if (has_entry) sqlite3_str_appendf(message, "no live queries: %s\n", error->message);
    return serve_on(NULL, error);
}

bool service_start(sqlite3_str *message) {
    struct picoql_error error;
    bool is_started = (service.profile_path = profile_file_claim(message, &error)) &&
                      (service.schema = tables_create_schema(&error)) && serve(message, &error);
    if (!is_started) sqlite3_str_appendf(message, "%s\n", error.message);
    return is_started;
}

void service_stop(void) {
    if (entry_is_link) unlink(entry.path);
    picoql_server_stop(service.server);
    picoql_schema_destroy(service.schema);
}
