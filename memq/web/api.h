// The calls under /api/, apart from HTTP. They serve the pages alone, and may change with them. Every call
// carries the token in the header X-Memq-Token.
//
//   POST query   {"queries": [{"sql", "params", "max_rows"}]} gives {"results": [...]}, each an error or
//                {"columns", "rows", "truncated"}. All see one instant. Of several statements, the last
//                gives the rows.
//   POST csv     {"sql", "params"} gives all rows, as `memq sql --csv` prints them.
//   GET status   {"live", "state", "pid", "command", "profile", "baseline"}, without holding the program
//   GET schema   {"tables": [{"name", "doc", "unavailable", "columns"}], "functions"}
//   GET scripts  [{"name", "purpose", "sql", "params": [{"name", "default", "doc"}]}]
//   GET source   With ?path=P: {"text", "stale"}, or status 404
//   POST save    {"path"}
//   POST pause, resume and mark give {}.
//
// An error is {"error": {"kind", "message"}}, with the socket protocol's kinds. An integer of 2^53 or more in
// magnitude is {"int": "DIGITS"}, a blob is {"blob": "HEX"}, and an infinity is "Inf" or "-Inf". Bytes that
// are not UTF-8 become U+FFFD.
//
// The server takes 48 connections. A request has at most 4 MiB and 256 queries. Its results have at most
// 128 MiB, at 16 bytes a value plus its text, or 1 GiB for CSV. max_rows is 100,000 by default, and at most
// 1,000,000.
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
