// Errors as Valgrind's error manager sees them. It reads the suppression files, decides which errors are new
// enough to print, and acts on --error-exitcode, --exit-on-first-error and --gen-suppressions.
#pragma once

#include "memq/analyses/errors/report/fault.h"
#include "memq/tool/valgrind/valgrind.h"

// A fault, with all that its message needs at any later time.
struct log_entry {
    struct fault fault;
    ExeContext *where;              // as Memcheck has it, for suppressions
    ExeContext *shown;              // the same, unless it has interpreted frames
    uint32_t interpreted_location;  // of the innermost of those, or 0
    AddrInfo address;
    struct error_origin origin;
    bool is_suppressed;
};

// Must come before Valgrind reads the program's debug info.
void log_init(void);

// For a fault that is happening now. The entry lasts, and serves for its repeats.
const struct log_entry *log_prepare(const struct fault *fault, uint32_t stack);

void log_count(const struct log_entry *entry);

// For monitor commands: what lies at an address, and the end of a line that says where a value was born.
void log_print_address(uint64_t address);
void log_print_origin(uint64_t encoded);
