// A running program, and connections to its server. Statements that overlap each need a connection.
#pragma once

#include <sqlite3.h>

#include "picoql/query.h"

struct program;
struct link;

// `target` is a pid, a socket, or NULL for the only running program. Requests end when `db` is interrupted.
struct program *program_open(const char *target, sqlite3 *db, struct picoql_error *error);
void program_close(struct program *program);  // It lasts until its links are given back.
int64_t program_pid(const struct program *program);

// Fails if `program` is NULL.
struct link *link_take(struct program *program, struct picoql_error *error);
void link_give_back(struct link *link);

// `result` may be NULL.
bool link_query(struct link *link, const struct picoql_query *query, struct picoql_result *result,
                struct picoql_error *error);
