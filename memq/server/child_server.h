// Makes a forked child's server by forking its parent's. The new server then has the schema, the binaries,
// their debug info and the names of all code so far, which would take longer to read than a short child runs.
#pragma once

#include <stdbool.h>

// Takes over `offer`, the socket that came with LINK_FORKED. Where this server cannot stand in for one that
// the child would start, the child does start its own.
enum child_server { CHILD_SERVER_NONE, CHILD_SERVER_FORKED, CHILD_SERVER_IS_THIS };

// The new server returns too, with one thread, with the child's descriptors and with no service.
enum child_server child_server_fork(int offer);
