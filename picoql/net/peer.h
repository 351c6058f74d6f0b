// One client of a server, served by its own thread.
//
// While that thread works on a request it cannot watch the socket, so it lends the wire to the server's
// thread, which notices a cancel or a hang-up and writes the progress lines.
#ifndef PICOQL_NET_PEER_H
#define PICOQL_NET_PEER_H

#include "picoql/net/connection.h"
#include "picoql/net/wire.h"

struct picoql_peer {
    struct picoql_peer *next;
    struct picoql_server *server;
    pthread_t thread;
    struct picoql_connection connection;
    struct picoql_wire wire;
    bool discarding;  // the rest of a line that was too long
    atomic_bool finished;
    _Atomic double give_up_at;  // set when the server stops: how long a last reply may take

    pthread_mutex_t mutex;  // guards what follows, and the wire while it is lent
    bool lent, wants_progress;
    double next_progress;
    char task[64];
    uint64_t done, total;

    max_align_t client[];
};

// Takes over `fd`, unless it returns NULL.
struct picoql_peer *picoql_peer_start(struct picoql_server *server, struct picoql_hold *hold, int fd);

// For the server's thread, every tick.
void picoql_peer_watch(struct picoql_peer *peer);

// Cancels its statement and takes no more requests.
void picoql_peer_interrupt(struct picoql_peer *peer);

// Waits for its thread and frees it.
void picoql_peer_join(struct picoql_peer *peer);

#endif
