// The code of an interpreted program. Its functions are among FUNCTIONS, and their lines among LOCATIONS.
#pragma once

#include "memq/interpreters/interpreter.h"
#include "memq/recording/code/code.h"

// The interpreter in this process. All zeros for most.
struct running_interpreter {
    struct interpreter_build build;
    uint32_t module;
    uint32_t loop;            // the function, once it has run
    bool has_run;             // any bytecode
    bool has_diverted_pool;   // so that malloc serves the objects that it would have held
    bool has_unseen_objects;  // in a pool that could not be diverted
    bool has_compiled_code;   // which changes frames unseen, so that they are no longer followed
};

struct interpreted_function {
    const char *name, *file;
    uint32_t line;
    bool is_importer;
    bool is_runtime;  // of the language's standard library
    uint64_t calls;
    uint64_t omitted_instructions;  // its own, in calls that had no context
};

// Such a location's address is the rank of its line, above its number. See struct interpreter_line.
static inline uint32_t interpreted_line(const struct location *location) { return location->address; }
static inline uint32_t interpreted_rank(const struct location *location) { return location->address >> 32; }

static inline bool is_interpreted(const struct location *location) {
    return FUNCTIONS[location->function].kind == FUNCTION_INTERPRETED;
}
