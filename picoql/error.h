// Errors as values. A function that can fail returns false or NULL and fills its last argument.
#ifndef PICOQL_ERROR_H
#define PICOQL_ERROR_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum picoql_error_kind {
    PICOQL_OK,
    PICOQL_ERROR_FAILED,       // anything else: the system, a table's source, a command
    PICOQL_ERROR_SQL,          // the statement is wrong
    PICOQL_ERROR_UNAVAILABLE,  // it needs a table that is off; the message is the table's reason
    PICOQL_ERROR_DENIED,       // it would change the data or touch a file
    PICOQL_ERROR_LIMIT,        // past one of struct picoql_limits, other than time
    PICOQL_ERROR_TIMEOUT,
    PICOQL_ERROR_CANCELLED,
    PICOQL_ERROR_BAD_FILE,  // missing, truncated, foreign or from a newer format
    PICOQL_ERROR_PROTOCOL,  // a line that is no request or no reply
    PICOQL_ERROR_GONE,      // nobody listens on the socket, or the server closed it
};

struct picoql_error {
    enum picoql_error_kind kind;
    int offset;  // of the fault in the statement, in bytes; -1 when unknown
    char message[1024];
    char suggestion[128];     // the nearest table, column or function name; may be empty
    char missing_table[128];  // one that the statement needs and that does not exist, as `[schema.]name`; or
                              // empty
};

// Fills `error` and returns false, for `return picoql_fail(...)`.
bool picoql_fail(struct picoql_error *error, enum picoql_error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// The kind as the protocol spells it, such as "timeout".
const char *picoql_error_kind_name(enum picoql_error_kind kind);

#ifdef __cplusplus
}
#endif

#endif
