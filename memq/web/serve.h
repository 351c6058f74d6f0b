// `memq web`: serves until SIGINT or SIGTERM.
#ifndef MEMQ_WEB_SERVE_H
#define MEMQ_WEB_SERVE_H

#include "memq/cli/command.h"

// Returns an exit status.
int serve_run(const struct invocation *invocation, const char *const *source_map);

#endif
