// `memq web`: serves until SIGINT or SIGTERM.
#pragma once

#include "memq/cli/command.h"

// Returns an exit status.
int serve_run(const struct invocation *invocation, const char *const *source_map);
