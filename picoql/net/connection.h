// An engine on the live schema, and its part in the hold: one statement, or BEGIN to COMMIT.
#ifndef PICOQL_NET_CONNECTION_H
#define PICOQL_NET_CONNECTION_H

#include "picoql/engine/engine.h"
#include "picoql/net/hold.h"

struct picoql_connection {
    struct picoql_hold *hold;
    struct picoql_engine engine;  // opened on first use
    bool holding;
    uint64_t ticket;
    double held_until;    // a transaction's limit
    double idle_seconds;  // of the latest query
    double active_at;     // when the client last asked or read something
    bool expired;         // the open transaction has lost its instant
};

void picoql_connection_init(struct picoql_connection *connection, struct picoql_hold *hold);
void picoql_connection_deinit(struct picoql_connection *connection);

// Outside a transaction, the hold is released by the time this returns.
bool picoql_connection_query(struct picoql_connection *connection, const struct picoql_query *query,
                             struct picoql_result *result, struct picoql_error *error);

bool picoql_connection_attach(struct picoql_connection *connection, const char *path, const char *name,
                              struct picoql_error *error);

// Releases the hold of a transaction that is past its limit or idle. Call it often while `holding`.
void picoql_connection_expire(struct picoql_connection *connection);

#endif
