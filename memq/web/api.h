// The calls under /api/, apart from HTTP. docs/reference/web.md specifies them.
#pragma once

#include "memq/web/pool.h"

struct api {
    struct pool *pool;
    const char *const *source_map;
};

struct api_call {
    const struct api *api;
    json_t *arguments;  // A POST's body, or a GET's query string as an object.
    int socket;
    FILE *out;
};

struct api_route {
    const char *method, *path, *media_type;
    bool (*answer)(const struct api_call *call, struct picoql_error *error);
};

// NULL when there is none.
const struct api_route *api_find(const char *path);
