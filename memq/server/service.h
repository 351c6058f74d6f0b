// The SQL service of one process: its socket, its commands and its profile.
#ifndef MEMQ_SERVER_SERVICE_H
#define MEMQ_SERVER_SERVICE_H

#include <sqlite3.h>

#include "picoql/save.h"
#include "picoql/server.h"

struct service {
    struct picoql_schema *schema;
    struct picoql_server *server;
    const char *profile_path;
    const char *socket_path;  // NULL when there could be no socket
};

extern struct service service;

// Adds what the user should be told to `message`, a line each. The default socket is not worth failing for.
bool service_start(sqlite3_str *message);

// Removes the socket and ends all connections.
void service_stop(void);

bool service_save(const char *path, struct picoql_save_options options, struct picoql_error *error);

// Whether a client's save has succeeded since the last call.
bool service_was_saved_by_client(void);

#endif
