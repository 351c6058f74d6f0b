// Shares the host's hold among overlapping statements, without starving the program or any client.
//
// The members present when a wait ends are its seniors; at first that is the opener. While a senior remains,
// newcomers join at once, so a runaway query delays nobody. When the last senior leaves, newcomers wait a
// while for the hold to drain, twice as long each time, so that overlapping statements cannot keep it for
// ever. After a release the program runs for a slice before the next hold.
#ifndef PICOQL_NET_HOLD_H
#define PICOQL_NET_HOLD_H

#include <pthread.h>

#include "picoql/base/run.h"
#include "picoql/server.h"

struct picoql_hold {
    const struct picoql_server_options *host;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    bool changing;  // a hook is running
    bool is_light;
    int members, seniors;
    int outsiders;        // wait for a light hold to end, which nobody may join meanwhile
    uint64_t generation;  // a member whose ticket is at most this is a senior
    double taken_at, closed_until, patience;
};

void picoql_hold_init(struct picoql_hold *hold, const struct picoql_server_options *host);
void picoql_hold_deinit(struct picoql_hold *hold);

// Gives up when the run is cancelled or out of time. Failures land in the run's error.
bool picoql_hold_enter(struct picoql_hold *hold, struct picoql_run *run, uint64_t *ticket);
void picoql_hold_leave(struct picoql_hold *hold, uint64_t ticket);

#endif
