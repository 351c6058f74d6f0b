// The time between the rounds of something that repeats.
#pragma once

#include "picoql/error.h"

bool interval_parse(const char *text, double *seconds, struct picoql_error *error);

// Seconds, on a clock that never steps.
double interval_now(void);

// For people, as in "2 min 5 s". The caller frees the text.
char *interval_text(double seconds);

// Returns early when a signal is handled.
void interval_sleep(double seconds);
