#include "memq/web/api.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/web/catalog.h"
#include "memq/web/queries.h"
#include "memq/web/sources.h"
#include "memq/web/values.h"

// Takes over `json`, which is NULL after an error.
static bool reply(const struct api_call *call, json_t *json) {
    bool has_answer = json;
    if (json) json_dumpf(json, call->out, JSON_COMPACT);
    json_decref(json);
    return has_answer;
}

static bool reply_from_target(const struct api_call *call,
                              json_t *(*ask)(const struct api_call *, struct target *, struct picoql_error *),
                              struct picoql_error *error) {
    struct target *target = pool_borrow(call->api->pool, call->socket, error);
    if (!target) return false;
    json_t *json = ask(call, target, error);
    pool_return(call->api->pool, target, json || error->kind == PICOQL_ERROR_BAD_FILE);
    return reply(call, json);
}

static bool answer_query(const struct api_call *call, struct picoql_error *error) {
    json_t *results =
        queries_to_json(call->api->pool, call->socket, json_object_get(call->arguments, "queries"), error);
    return results && reply(call, json_pack("{so}", "results", results));
}

static bool answer_csv(const struct api_call *call, struct picoql_error *error) {
    return query_to_csv(call->api->pool, call->socket, call->arguments, call->out, error);
}

static bool answer_status(const struct api_call *call, struct picoql_error *error) {
    return reply(call, pool_status(call->api->pool, error));
}

static bool answer_scripts(const struct api_call *call, struct picoql_error *error) {
    return reply(call, catalog_scripts(error));
}

static bool answer_pause(const struct api_call *call, struct picoql_error *error) {
    return pool_set_paused(call->api->pool, true, error) && reply(call, json_object());
}

static bool answer_resume(const struct api_call *call, struct picoql_error *error) {
    return pool_set_paused(call->api->pool, false, error) && reply(call, json_object());
}

static json_t *ask_schema(const struct api_call *call, struct target *target, struct picoql_error *error) {
    (void)call;
    return catalog_schema(target, error);
}

static bool answer_schema(const struct api_call *call, struct picoql_error *error) {
    return reply_from_target(call, ask_schema, error);
}

static const char *path_argument(const struct api_call *call) {
    return json_string_value(json_object_get(call->arguments, "path"));
}

static json_t *ask_source(const struct api_call *call, struct target *target, struct picoql_error *error) {
    struct picoql_result files;
    if (!sources_list(target, path_argument(call), &files, error)) return NULL;
    json_t *source = NULL;
    if (files.row_count)
        source = source_read(target, files.values, call->api->source_map, error);
    else
        picoql_fail(error, PICOQL_ERROR_BAD_FILE, "the debug info names no file %s", path_argument(call));
    picoql_result_deinit(&files);
    return source;
}

static bool answer_source(const struct api_call *call, struct picoql_error *error) {
    if (!path_argument(call)) return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "give the file as ?path=");
    return reply_from_target(call, ask_source, error);
}

// Creates the file, so that two saves at once get two names. The caller frees the path.
static char *claim_snapshot_path(int64_t pid, struct picoql_error *error) {
    for (int number = 1;; number++) {
        char *name = new_text("memq.out.%" PRId64 ".snapshot%d", pid, number), *path = absolute_path(name);
        free(name);
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            close(descriptor);
            return path;
        }
        bool is_taken = errno == EEXIST;
        fail_on_file(error, "create", path);
        free(path);
        if (!is_taken) return NULL;
    }
}

static json_t *ask_save(const struct api_call *call, struct target *target, struct picoql_error *error) {
    (void)call;
    if (!target_is_live(target)) {
        picoql_fail(error, PICOQL_ERROR_FAILED, "%s is a saved profile already", target->profile);
        return NULL;
    }
    char *path = claim_snapshot_path(target->pid, error);
    if (!path) return NULL;
    json_t *saved = target_save(target, path, error) ? json_pack("{so}", "path", text_to_json(path)) : NULL;
    if (!saved) unlink(path);
    free(path);
    return saved;
}

static bool answer_save(const struct api_call *call, struct picoql_error *error) {
    return reply_from_target(call, ask_save, error);
}

static bool is_under_way(struct target *target, struct picoql_error *error) {
    json_t *status = catalog_status(target, error);
    if (!status) return false;
    const char *state = json_string_value(json_object_get(status, "state"));
    bool goes_on = target_is_live(target) && (strcmp(state, "running") == 0 || strcmp(state, "paused") == 0);
    json_decref(status);
    return goes_on || picoql_fail(error, PICOQL_ERROR_FAILED, "only a running program can be marked");
}

static json_t *ask_mark(const struct api_call *call, struct target *target, struct picoql_error *error) {
    return is_under_way(target, error) && pool_mark(call->api->pool, target, error) ? json_object() : NULL;
}

static bool answer_mark(const struct api_call *call, struct picoql_error *error) {
    return reply_from_target(call, ask_mark, error);
}

const struct api_route *api_find(const char *path) {
    static const char json[] = "application/json";
    static const struct api_route routes[] = {
        {"GET", "/api/schema", json, answer_schema},
        {"GET", "/api/scripts", json, answer_scripts},
        {"GET", "/api/source", json, answer_source},
        {"GET", "/api/status", json, answer_status},
        {"POST", "/api/csv", "text/csv; charset=utf-8", answer_csv},
        {"POST", "/api/mark", json, answer_mark},
        {"POST", "/api/pause", json, answer_pause},
        {"POST", "/api/query", json, answer_query},
        {"POST", "/api/resume", json, answer_resume},
        {"POST", "/api/save", json, answer_save},
    };
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].path, path) == 0) return &routes[i];
    return NULL;
}
