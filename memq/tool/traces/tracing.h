// Starts and stops traces, for --trace-writes and the server's commands. Code is translated with tests at its
// stores only while there is a trace, so a run without one pays nothing.
#pragma once

#include "memq/recording/arena/basics.h"

// Whether any trace is on, and whether one of those pauses.
extern bool tracing_is_on, tracing_may_pause;

// When the arena exists.
void tracing_init(void);

// Reads the mailbox, and looks for the targets in modules that are new. May outdate the translations.
void tracing_review(void);

// Tells the user of each target that was never found.
void tracing_finish(void);
