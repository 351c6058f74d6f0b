// A libFuzzer target for the protocol's parser, which `./dev fuzz` runs. Whatever parses as a
// statement must survive being written and parsed again, and every error must be sendable.
#include "picoql/net/protocol.h"

#include <assert.h>
#include <stdlib.h>

static bool same_value(struct picoql_value a, struct picoql_value b) {
    if (a.type != b.type || a.size != b.size) return false;
    if (a.type == PICOQL_TEXT || a.type == PICOQL_BLOB) return memcmp(a.bytes, b.bytes, a.size) == 0;
    return a.integer == b.integer;
}

static void check_round_trip(const struct picoql_query *query) {
    json_t *json = picoql_query_to_json(query);
    char *line = json_dumps(json, JSON_COMPACT);
    assert(line);
    struct picoql_request again;
    struct picoql_error error;
    bool parsed = picoql_request_parse(line, strlen(line), &again, &error);
    assert(parsed && strcmp(again.query.sql, query->sql) == 0 &&
           again.query.param_count == query->param_count);
    for (size_t i = 0; i < query->param_count; i++)
        assert(same_value(again.query.params[i].value, query->params[i].value));
    picoql_request_deinit(&again);
    free(line);
    json_decref(json);
}

static void check_splitting(const char *sql) {
    const char *start, *end = sql + strlen(sql);
    for (size_t length; picoql_next_statement(&sql, &start, &length);)
        assert(start + length == sql && sql <= end);
}

static void check_error(const struct picoql_error *error) {
    json_t *json = picoql_error_to_json(error);
    struct picoql_error again;
    picoql_error_from_json(json_object_get(json, "error"), &again);
    assert(again.kind == error->kind && strcmp(again.message, error->message) == 0);
    json_decref(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct picoql_request request;
    struct picoql_error error;
    if (!picoql_request_parse((const char *)data, size, &request, &error)) {
        check_error(&error);
    } else if (request.kind == PICOQL_REQUEST_SQL) {
        check_round_trip(&request.query);
        check_splitting(request.query.sql);
    }
    picoql_request_deinit(&request);
    return 0;
}
