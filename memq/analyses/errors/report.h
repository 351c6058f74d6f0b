// What becomes of an error once it is found: a row or a higher count, a message, and perhaps a pause.
#pragma once

#include "memq/analyses/errors/state.h"

// One occurrence, in the running thread.
struct fault {
    enum error_kind kind;
    uint32_t location;
    uint64_t address;
    uint64_t size;          // 0 for a free
    const char *parameter;  // of a system call, as Valgrind names it; or NULL
    // In a string function, addresses whose symbols are its public names, ending with 0; or NULL.
    const uint64_t *names;
};

void report_fault(const struct fault *fault);
