// The HTTP server: the pages and the API, on 127.0.0.1, with a thread for each connection.
#pragma once

#include "memq/web/access.h"
#include "memq/web/api.h"

struct http_server {
    struct api api;
    uint16_t port;  // 0 for any; starting sets it.
    struct token token;
    struct MHD_Daemon *daemon;
};

// The caller fills in `api` and `port`.
bool http_start(struct http_server *server, struct picoql_error *error);

// Waits for the requests that are being answered.
void http_stop(struct http_server *server);
