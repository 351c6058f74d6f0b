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

// The second and third are only for errors that are printed, and the last for those that are counted.
struct error_class {
    bool (*is_matched)(const void *error, const struct suppression *suppression);
    struct suppression (*suppression_for)(const void *error);
    void (*print)(const void *error, ExeContext *where);
    bool (*is_alike)(const void *error, const void *other);  // given that their stacks begin alike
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
    bool is_for_log;     // and so only as long as --num-callers says
    uint32_t limit;      // on its frames, or 0
    // It also has all of the interpreted frames, whatever the limits. Such a stack is only to be printed: no
    // suppression would match it.
    bool has_interpreted;
};

// Added to the location of an interpreted frame, to stand for its address.
#define INTERPRETED_ADDRESS (1ULL << 62)

// A signal has interrupted the code at `location`. Memcheck's stacks have a frame for where its handler
// returns.
void error_manager_note_signal(uint32_t location, uint64_t handler, uint64_t return_address);

ExeContext *error_manager_context(struct memcheck_stack stack);

// Of any length.
ExeContext *error_manager_context_at(const Addr *addresses, UInt count);

bool error_manager_suppresses(const struct error_class *class, const void *error, ExeContext *where);

// Can print an error, unless it is suppressed, and count it for the summary and --error-exitcode.
void error_manager_submit(const struct error_class *class, const void *error, ExeContext *where,
                          bool is_printed, bool is_counted);

// Does both for an error that can recur, which is printed only if it is unlike all before it. It must last.
void error_manager_count(const struct error_class *class, const void *error, ExeContext *where);
