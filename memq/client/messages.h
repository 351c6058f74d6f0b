// What the command tells its user on standard error, and its exit statuses.
#pragma once

#include "picoql/error.h"

enum status {
    STATUS_OK = 0,
    STATUS_CHECK_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_ERROR = 3,
    STATUS_RUN_FAILED = 125,  // From `memq run`, whose other statuses are the program's.
};

// Prints "memq: ", the message and a newline.
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

// Prints the error, unless it comes of a closed pipe, and returns the exit status for it.
int say_error(const struct picoql_error *error);

// SQL, and where it came from.
struct source {
    const char *name;  // NULL for what was typed.
    const char *text;
    int lines_before;
};

// Like say_error, for the statement that starts at `statement` in the source; points at the fault.
int say_sql_error(const struct source *source, const char *statement, const struct picoql_error *error);

// Fills `error` with "cannot VERB PATH: " and errno's text, and returns false.
bool fail_on_file(struct picoql_error *error, const char *verb, const char *path);
