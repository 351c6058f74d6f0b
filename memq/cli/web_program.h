// `memq web` and the HTML report are the work of memq-web, in the tool directory. It is a program of its own
// since loading libmicrohttpd and GnuTLS would slow the start of every command.
#pragma once

#include "memq/cli/command.h"

#define SOURCE_MAP_OPTION                                                                                    \
    OPTION("source-map", "OLD=NEW", "Look in the folder NEW for source that was in OLD", .repeats = true)

// Becomes that program, with the same command line. Returns an exit status if it cannot.
int web_program_run(const struct invocation *invocation);
