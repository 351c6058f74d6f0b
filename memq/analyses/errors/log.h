// Errors as Valgrind's error manager sees them. It reads the suppression files, prints the first rows, and
// acts on --error-exitcode, --exit-on-first-error and --gen-suppressions.
#pragma once

#include "memq/analyses/errors/report.h"

// Must come before Valgrind reads the program's debug info.
void log_init(void);

bool log_is_suppressed(const struct fault *fault, uint32_t stack);
void log_error(const struct fault *fault, const struct error_row *row);
