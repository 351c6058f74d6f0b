// The client's side: a server's socket or a saved file, behind the same calls. One thread at a time.
#ifndef PICOQL_SESSION_H
#define PICOQL_SESSION_H

#include <jansson.h>

#include "picoql/query.h"

#ifdef __cplusplus
extern "C" {
#endif

struct picoql_session;

struct picoql_session_options {
    struct picoql_engine_options engine;  // for a file; a server has its own
    struct picoql_progress progress;      // optional; called a few times a second during a long request
    // A working server is never silent. After this long (10 when 0) the request fails with
    // PICOQL_ERROR_TIMEOUT and the connection is closed.
    double silence_seconds;
};

// Fails with PICOQL_ERROR_GONE when nobody listens. `options` may be NULL.
struct picoql_session *picoql_session_connect(const char *socket_path,
                                              const struct picoql_session_options *options,
                                              struct picoql_error *error);

// Opens a saved file read-only, running nothing from it. Fails with PICOQL_ERROR_BAD_FILE.
struct picoql_session *picoql_session_open(const char *path, const struct picoql_session_options *options,
                                           struct picoql_error *error);

void picoql_session_close(struct picoql_session *session);

// Whether it is a connection rather than a file.
bool picoql_session_is_live(const struct picoql_session *session);

// Adds a saved file, read-only, as the schema `name`.
bool picoql_session_attach(struct picoql_session *session, const char *path, const char *name,
                           struct picoql_error *error);

// Runs one statement. Any call on a connection may fail with PICOQL_ERROR_GONE.
//
// A schema's views cannot see temporary tables and views. `PRAGMA copy_views_to_temp` gives each a temporary
// copy that can, so that a client may replace one view and have the others follow.
bool picoql_session_stream(struct picoql_session *session, const struct picoql_query *query,
                           const struct picoql_sink *sink, struct picoql_error *error);

// The same, keeping the rows; free them with picoql_result_deinit. On failure `result` is empty.
bool picoql_session_query(struct picoql_session *session, const struct picoql_query *query,
                          struct picoql_result *result, struct picoql_error *error);

// Calls one of the server's commands; a file has none. `arguments` is a borrowed object, or NULL.
// Returns a new reference.
json_t *picoql_session_command(struct picoql_session *session, const char *name, json_t *arguments,
                               struct picoql_error *error);

// Makes the running statement, if any, fail with PICOQL_ERROR_CANCELLED. Safe in a signal handler and from
// another thread.
void picoql_session_cancel(struct picoql_session *session);

#ifdef __cplusplus
}
#endif

#endif
