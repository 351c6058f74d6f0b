#include "picoql/net/connection.h"

#include "picoql/base/base.h"
#include "picoql/base/result.h"

static bool in_transaction(const struct picoql_connection *connection) {
    return !sqlite3_get_autocommit(connection->engine.db);
}

static bool take_hold(void *holder, struct picoql_run *run) {
    struct picoql_connection *connection = holder;
    double limit = connection->engine.options.limits.transaction_seconds;
    if (connection->expired && picoql_now() < connection->held_until)
        return picoql_fail(&run->error, PICOQL_ERROR_TIMEOUT,
                           "the transaction was left idle and the program has moved on; end it with COMMIT");
    if (connection->expired)
        return picoql_fail(&run->error, PICOQL_ERROR_TIMEOUT,
                           "the transaction ran past its time limit of %.3g s and the program has moved on; "
                           "end it with COMMIT",
                           limit);
    if (connection->holding) return true;
    run->needs_full_hold |= in_transaction(connection);
    connection->holding = picoql_hold_enter(connection->hold, run, &connection->ticket);
    connection->held_until = picoql_now() + limit;
    if (in_transaction(connection) && connection->held_until < run->deadline) {
        run->deadline = connection->held_until;
        run->seconds = limit;
    }
    return connection->holding;
}

static void release_hold(struct picoql_connection *connection) {
    if (connection->holding) picoql_hold_leave(connection->hold, connection->ticket);
    connection->holding = false;
}

void picoql_connection_init(struct picoql_connection *connection, struct picoql_hold *hold) {
    *connection =
        (struct picoql_connection){.hold = hold, .engine.run = {.hold = take_hold, .holder = connection}};
}

void picoql_connection_deinit(struct picoql_connection *connection) {
    release_hold(connection);
    picoql_engine_close(&connection->engine);
}

void picoql_connection_expire(struct picoql_connection *connection) {
    if (!connection->holding) return;
    double now = picoql_now();
    bool is_idle = connection->idle_seconds > 0 && now > connection->active_at + connection->idle_seconds;
    if (!is_idle && now < connection->held_until) return;
    release_hold(connection);
    connection->expired = true;
}

static bool open_engine(struct picoql_connection *connection, struct picoql_error *error) {
    const struct picoql_server_options *host = connection->hold->host;
    return connection->engine.db ||
           picoql_engine_open_live(&connection->engine, host->schema, &host->engine, error);
}

bool picoql_connection_query(struct picoql_connection *connection, const struct picoql_query *query,
                             struct picoql_result *result, struct picoql_error *error) {
    struct picoql_collector collector;
    struct picoql_sink sink =
        picoql_collect(&collector, connection->hold->host->engine.limits.result_bytes, result);
    if (!open_engine(connection, error)) return false;

    struct picoql_query bounded = *query;
    double left = connection->held_until - picoql_now();
    picoql_connection_expire(connection);
    if (connection->holding && (bounded.timeout_seconds <= 0 || left < bounded.timeout_seconds))
        bounded.timeout_seconds = left;

    bool ok = picoql_engine_run(&connection->engine, &bounded, &sink, error);
    connection->idle_seconds = query->idle_seconds;
    connection->active_at = picoql_now();
    if (!in_transaction(connection)) {
        release_hold(connection);
        connection->expired = false;
    }
    return picoql_collect_finish(&collector, ok, error);
}

bool picoql_connection_attach(struct picoql_connection *connection, const char *path, const char *name,
                              struct picoql_error *error) {
    return open_engine(connection, error) && picoql_engine_attach(&connection->engine, path, name, error);
}
