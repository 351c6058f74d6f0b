// What becomes of a fault: a row or a higher count, a message, and perhaps a pause.
#pragma once

#include "memq/analyses/errors/report/fault.h"

void report_init(void);
void report_fault(const struct fault *fault);

// For translated code, before each client request. Valgrind keeps those that turn reporting off to itself.
void report_note_request(const uint64_t *words);
