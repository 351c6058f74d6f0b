// How a run begins and ends.
#pragma once

#include "memq/recording/run/run.h"
#include "memq/tool/valgrind/valgrind.h"

// Creates the profile and starts the server, or ends the run before the program has started.
void lifecycle_begin(void);

// The program is about to end in this way. Without this call, a signal has ended it.
void lifecycle_expect(enum run_state state);

// Has the profile saved. Valgrind always passes 0.
void lifecycle_finish(Int exit_code);

void lifecycle_identify_process(void);
