// The messages of docs/reference/protocol.md, to and from C. No input or output.
#ifndef PICOQL_NET_PROTOCOL_H
#define PICOQL_NET_PROTOCOL_H

#include "picoql/json.h"
#include "picoql/query.h"

struct picoql_request {
    enum { PICOQL_REQUEST_SQL, PICOQL_REQUEST_COMMAND, PICOQL_REQUEST_ATTACH, PICOQL_REQUEST_CANCEL } kind;
    bool wants_progress;
    struct picoql_query query;
    const char *name;  // the command's, or the attached schema's
    const char *path;
    json_t *arguments;
    json_t *json;  // owns the rest
};

// Call picoql_request_deinit whatever the outcome.
bool picoql_request_parse(const char *line, size_t length, struct picoql_request *request,
                          struct picoql_error *error);
void picoql_request_deinit(struct picoql_request *request);

// These return a new reference, or NULL when memory runs out.
json_t *picoql_text_to_json(const char *text);
json_t *picoql_query_to_json(const struct picoql_query *query);
json_t *picoql_error_to_json(const struct picoql_error *error);

// Text with no NUL inside, or NULL.
const char *picoql_text_from_json(json_t *json);

// Returns false.
bool picoql_error_from_json(json_t *json, struct picoql_error *error);

#endif
