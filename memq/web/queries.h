// Runs the SQL of one request, at one instant. Nothing outlasts the request: no transaction, no temporary
// table.
#pragma once

#include "memq/web/pool.h"

// Takes an array of {"sql", "params", "max_rows"}, and returns one of results and errors. `socket` is as for
// pool_borrow().
json_t *queries_to_json(struct pool *pool, int socket, json_t *queries, struct picoql_error *error);

// Takes one query, and prints all of its rows.
bool query_to_csv(struct pool *pool, int socket, json_t *query, FILE *out, struct picoql_error *error);
