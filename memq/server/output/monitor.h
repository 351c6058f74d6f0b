// Privilege separation. A program can write the arena and talk on the link, so it can make its server do
// anything. When it gives up root, its server therefore does too, and leaves behind a monitor: a root process
// without the arena that does two things for it. It puts a profile at the name that was claimed, and removes
// the socket.
#pragma once

#include <sys/types.h>

#include "memq/recording/arena/basics.h"
#include "picoql/error.h"

// Starts the monitor, and makes every thread that user's for good. Ends the process rather than stay root.
// `leftovers` ends with NULL, and lists the socket and the link to it.
void monitor_drop_root(uid_t uid, gid_t gid, const char *const *leftovers);

bool monitor_is_needed(void);

// Has the profile `fd` copied to the claimed name, and returns that path in new memory. One thread at a time.
char *monitor_publish(int fd, bool sync, struct picoql_error *error);

// Returns once the leftovers are gone.
void monitor_stop(void);
