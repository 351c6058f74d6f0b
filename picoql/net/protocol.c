#include "picoql/net/protocol.h"

#include <stdio.h>
#include <stdlib.h>

#include "picoql/base/base.h"

json_t *picoql_text_to_json(const char *text) { return picoql_value_to_json(picoql_text(text)); }

const char *picoql_text_from_json(json_t *json) {
    struct picoql_value value;
    bool ok = picoql_value_from_json(json, &value) && value.type == PICOQL_TEXT;
    return ok && strlen(value.bytes) == value.size ? value.bytes : NULL;
}

static bool read_text(json_t *json, const char *key, const char **text, struct picoql_error *error) {
    *text = picoql_text_from_json(json_object_get(json, key));
    return *text || picoql_fail(error, PICOQL_ERROR_PROTOCOL, "\"%s\" must be text with no NUL", key);
}

static bool read_params(json_t *object, struct picoql_query *query, struct picoql_error *error) {
    if (!object) return true;
    if (!json_is_object(object))
        return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "\"params\" must be an object");
    struct picoql_param *params = calloc(json_object_size(object) + 1, sizeof *params);
    if (!params) return picoql_out_of_memory(error);
    query->params = params;
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        params[query->param_count].name = name;
        if (!picoql_value_from_json(value, &params[query->param_count++].value))
            return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "the parameter \"%s\" is no SQL value", name);
    }
    return true;
}

static bool read_query(json_t *json, struct picoql_query *query, struct picoql_error *error) {
    json_t *timeout = json_object_get(json, "timeout");
    query->timeout_seconds = json_number_value(timeout);
    if (timeout && query->timeout_seconds <= 0)
        return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "\"timeout\" must be a positive number of seconds");
    json_t *idle_timeout = json_object_get(json, "idle_timeout");
    query->idle_seconds = json_number_value(idle_timeout);
    if (idle_timeout && query->idle_seconds <= 0)
        return picoql_fail(error, PICOQL_ERROR_PROTOCOL,
                           "\"idle_timeout\" must be a positive number of seconds");
    json_t *max_rows = json_object_get(json, "max_rows");
    if (max_rows && json_integer_value(max_rows) <= 0)
        return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "\"max_rows\" must be a positive integer");
    query->max_rows = (size_t)json_integer_value(max_rows);
    return read_text(json, "sql", &query->sql, error) &&
           read_params(json_object_get(json, "params"), query, error);
}

static bool read_command(json_t *json, struct picoql_request *request, struct picoql_error *error) {
    if (!json_object_get(json, "arguments") && json_object_set_new(json, "arguments", json_object()) != 0)
        return picoql_out_of_memory(error);
    request->arguments = json_object_get(json, "arguments");
    if (!json_is_object(request->arguments))
        return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "\"arguments\" must be an object");
    return read_text(json, "command", &request->name, error);
}

bool picoql_request_parse(const char *line, size_t length, struct picoql_request *request,
                          struct picoql_error *error) {
    json_error_t fault;
    json_t *json = json_loadb(line, length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &fault);
    *request = (struct picoql_request){.json = json};
    if (!json) return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "the request is not JSON: %s", fault.text);
    request->wants_progress = json_is_true(json_object_get(json, "progress"));
    if (json_object_get(json, "sql")) {
        request->kind = PICOQL_REQUEST_SQL;
        return read_query(json, &request->query, error);
    }
    if (json_object_get(json, "command")) {
        request->kind = PICOQL_REQUEST_COMMAND;
        return read_command(json, request, error);
    }
    if (json_object_get(json, "attach")) {
        request->kind = PICOQL_REQUEST_ATTACH;
        return read_text(json, "attach", &request->path, error) &&
               read_text(json, "as", &request->name, error);
    }
    request->kind = PICOQL_REQUEST_CANCEL;
    return json_is_true(json_object_get(json, "cancel")) ||
           picoql_fail(error, PICOQL_ERROR_PROTOCOL,
                       "a request is an object with \"sql\", \"command\", \"attach\" or \"cancel\"");
}

void picoql_request_deinit(struct picoql_request *request) {
    free((void *)request->query.params);
    json_decref(request->json);
}

json_t *picoql_query_to_json(const struct picoql_query *query) {
    json_t *params = json_object();
    json_t *json = json_pack("{soso}", "sql", picoql_text_to_json(query->sql), "params", params);
    bool ok = json;
    for (size_t i = 0; ok && i < query->param_count; i++)
        ok = json_object_set_new(params, query->params[i].name,
                                 picoql_value_to_json(query->params[i].value)) == 0;
    if (ok && query->timeout_seconds > 0)
        ok = json_object_set_new(json, "timeout", json_real(picoql_min(query->timeout_seconds, 1e9))) == 0;
    if (ok && query->idle_seconds > 0)
        ok = json_object_set_new(json, "idle_timeout", json_real(picoql_min(query->idle_seconds, 1e9))) == 0;
    if (ok && query->max_rows)
        ok = json_object_set_new(json, "max_rows", json_integer((json_int_t)query->max_rows)) == 0;
    if (ok) return json;
    json_decref(json);
    return NULL;
}

json_t *picoql_error_to_json(const struct picoql_error *error) {
    return json_pack("{s{sssoso*so*so*}}", "error", "kind", picoql_error_kind_name(error->kind), "message",
                     picoql_text_to_json(error->message), "offset",
                     error->offset >= 0 ? json_integer(error->offset) : NULL, "suggestion",
                     *error->suggestion ? picoql_text_to_json(error->suggestion) : NULL, "missing_table",
                     *error->missing_table ? picoql_text_to_json(error->missing_table) : NULL);
}

bool picoql_error_from_json(json_t *json, struct picoql_error *error) {
    const char *name = json_string_value(json_object_get(json, "kind"));
    const char *message = picoql_text_from_json(json_object_get(json, "message"));
    const char *suggestion = picoql_text_from_json(json_object_get(json, "suggestion"));
    const char *table = picoql_text_from_json(json_object_get(json, "missing_table"));
    json_t *offset = json_object_get(json, "offset");
    picoql_fail(error, PICOQL_ERROR_FAILED, "%s", message ? message : "the server gave no reason");
    for (enum picoql_error_kind kind = PICOQL_ERROR_FAILED; name && kind <= PICOQL_ERROR_GONE; kind++)
        if (strcmp(name, picoql_error_kind_name(kind)) == 0) error->kind = kind;
    if (json_is_integer(offset)) error->offset = (int)json_integer_value(offset);
    if (suggestion) snprintf(error->suggestion, sizeof error->suggestion, "%s", suggestion);
    if (table) snprintf(error->missing_table, sizeof error->missing_table, "%s", table);
    return false;
}
