// A client's end of the protocol.
#ifndef PICOQL_NET_REMOTE_H
#define PICOQL_NET_REMOTE_H

#include <stdatomic.h>

#include "picoql/net/wire.h"
#include "picoql/session.h"

struct picoql_remote {
    struct picoql_wire wire;
    struct picoql_progress progress;
    double silence_seconds;
    const atomic_bool *cancelled;
};

bool picoql_remote_connect(struct picoql_remote *remote, const char *path, struct picoql_error *error);

// Sends a request, taking the reference, and reads the whole reply. Rows go to `sink`. Returns what "done"
// held, as a new reference.
json_t *picoql_remote_ask(struct picoql_remote *remote, json_t *request, const struct picoql_sink *sink,
                          struct picoql_error *error);

#endif
