// SQL functions that make figures readable, the same live and on a profile. The views in a profile must
// not call them, since the stock sqlite3 has to read those.
#pragma once

#include <sqlite3.h>
#include <stdbool.h>

#define NEEDS_PROGRAM " can be read only in a running program, since a profile holds none of its data"

struct sql_function {
    const char *name;
    const char *parameters;
    const char *doc;
    int argument_count;
    bool needs_program;  // `call` only says so
    void (*call)(sqlite3_context *context, int count, sqlite3_value **arguments);
};

// Ends with a NULL name.
extern const struct sql_function sql_functions[];

// What human_size() and place() give. Release it with sqlite3_free(). `file` and `line` may be NULL.
char *human_size_text(double bytes);
char *place_text(const char *function, const char *file, const char *line);

// For picoql's `add_functions`.
int sql_functions_register(void *context, sqlite3 *db);
