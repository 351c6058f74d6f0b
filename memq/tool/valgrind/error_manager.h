// Valgrind's error manager, which reads Memcheck's suppression files, matches stacks against them and prints
// errors. What an entry's kind means is up to each class of error.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

// The head of an entry, such as "Memcheck:Param" and the line after it.
struct suppression {
    const HChar *kind;
    const HChar *extra;   // or ""
    unsigned leak_kinds;  // a bit for each of LEAK_KIND_NAMES that it matches
};

// The last two are only for errors that are printed.
struct error_class {
    bool (*is_matched)(const void *error, const struct suppression *suppression);
    struct suppression (*suppression_for)(const void *error);
    void (*print)(const void *error, ExeContext *where);
};

// For an analysis that reports errors. Must come while Valgrind still reads its options.
void error_manager_register(void);

// After the options, if they name suppression files.
void error_manager_read_suppressions(void);

// A stack as Memcheck would have it: without the functions that left by a tail jump, and with other frames
// for the functions that Memcheck replaces.
struct memcheck_stack {
    uint32_t id;
    uint32_t skipped;    // of its innermost calls
    uint64_t innermost;  // an address to put before the rest, or 0
};

ExeContext *error_manager_context(struct memcheck_stack stack);

bool error_manager_suppresses(const struct error_class *class, const void *error, ExeContext *where);

// Counts an error for --error-exitcode.
void error_manager_report(const struct error_class *class, const void *error, ExeContext *where,
                          bool is_printed);
