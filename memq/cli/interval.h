// The time between the rounds of something that repeats.
#pragma once

#include "picoql/error.h"

bool interval_parse(const char *text, double *seconds, struct picoql_error *error);

// Returns early when a signal is handled.
void interval_sleep(double seconds);
