// The screen of `memq top`, and its keys.
#pragma once

#include "memq/client/target.h"

// Runs until the user leaves, with a sample at most `every` so many seconds. `order` is a word of --sort.
// Fails if the screen cannot be opened, or was left showing an error.
bool dashboard_run(struct target *target, const char *order, double every, struct picoql_error *error);
