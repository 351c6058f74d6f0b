// Serves a schema on a Unix socket for the user who listened on it, with a thread per client.
// docs/reference/protocol.md has the protocol. The server's threads block all signals.
//
// Each statement sees one instant. When it first reads a table, the server holds the host's structures
// still; it buffers the result, releases them, and only then writes to the client. Statements that overlap
// share a hold, so `hold` and `release` alternate strictly, though maybe on different threads.
#ifndef PICOQL_SERVER_H
#define PICOQL_SERVER_H

#include <jansson.h>
#include <sys/types.h>

#include "picoql/query.h"
#include "picoql/schema.h"

#ifdef __cplusplus
extern "C" {
#endif

struct picoql_server;

// A client's call of a command.
struct picoql_call {
    struct picoql_server *server;
    void *context;                    // the options'
    void *client;                     // `client_size` bytes of this connection's own, zeroed at first
    json_t *arguments;                // always an object; borrowed
    struct picoql_progress progress;  // reaches the client; suits picoql_save_options
};

struct picoql_command {
    const char *name;
    // Runs on the client's thread and takes no hold. Returns a new reference, or NULL with `error` filled.
    json_t *(*run)(const struct picoql_call *call, struct picoql_error *error);
};

// All but `schema` is optional.
struct picoql_server_options {
    const struct picoql_schema *schema;
    const char *socket_path;  // a stale socket there is replaced; NULL serves in-process statements only
    struct picoql_engine_options engine;

    void *context;
    void (*prepare)(void *context);  // slow work before each `hold`; no table code runs meanwhile
    bool (*hold)(void *context, struct picoql_error *error);
    void (*release)(void *context);

    const struct picoql_command *commands;  // ends with {0}
    size_t client_size;
    void (*disconnect)(void *context, void *client);

    int listener;  // in place of `socket_path`, a non-blocking socket that listens already; taken over unless
                   // 0

    // Takes the place of `hold` for a statement outside a transaction that has no table with
    // `needs_full_hold`. Any other waits for such a hold to end.
    bool (*hold_lightly)(void *context, struct picoql_error *error);
};

// Copies `options`; what they point to, but for the path, must outlast the server.
struct picoql_server *picoql_server_start(const struct picoql_server_options *options,
                                          struct picoql_error *error);

// Removes the socket, cancels statements, waits for commands, joins every thread and frees the server.
// Not from a command or a hook.
void picoql_server_stop(struct picoql_server *server);

// As fork(), but fails with EBUSY while a client is connected, whose thread may have locks. The new process
// has no `server`, and may start another on the same schema. The host must have no hold.
pid_t picoql_server_fork(struct picoql_server *server);

// Takes the shared hold for the host, from any thread or a command. Holds nest.
bool picoql_server_hold(struct picoql_server *server, struct picoql_error *error);
void picoql_server_release(struct picoql_server *server);

// Runs a statement in this process, under a client's guards. On failure `result` is empty.
bool picoql_server_query(struct picoql_server *server, const struct picoql_query *query,
                         struct picoql_result *result, struct picoql_error *error);

// The same for the first value, as CAST(... AS INTEGER) would give a number. NULL, text or no row fails.
bool picoql_server_query_integer(struct picoql_server *server, const char *sql, int64_t *value,
                                 struct picoql_error *error);

#ifdef __cplusplus
}
#endif

#endif
