// Connections to one target, for the threads that answer requests. Each borrows its own, so that a slow query
// delays no other. One more answers for the program's state and owns its pause, which ends with the pool.
#pragma once

#include "memq/client/target.h"

struct pool;

// The strings must outlast the pool.
struct pool *pool_create(const char *name, const struct target_options *options, struct picoql_error *error);
void pool_destroy(struct pool *pool);

// `socket` is that of the client for whom the work is done.
struct target *pool_borrow(struct pool *pool, int socket, struct picoql_error *error);

// A target that may have changed, by a temporary table or an unfinished transaction, must not be `reusable`.
void pool_return(struct pool *pool, struct target *target, bool reusable);

// Whether the client of a borrowed target has left.
bool pool_is_abandoned(const struct target *target);

// Cancels the statements of the clients that have left. Call it several times a second.
void pool_cancel_abandoned(struct pool *pool);

// Refuses further loans, cancels all work, and waits for it to end.
void pool_drain(struct pool *pool);

// As catalog_status(), with the baseline.
json_t *pool_status(struct pool *pool, struct picoql_error *error);

bool pool_set_paused(struct pool *pool, bool paused, struct picoql_error *error);

// Makes a snapshot of a borrowed target the baseline of later loans. Each connection attaches it by name, so
// it is a temporary file, which lasts as long as the pool.
bool pool_mark(struct pool *pool, struct target *target, struct picoql_error *error);
