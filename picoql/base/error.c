#include "picoql/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "picoql/base/base.h"

bool picoql_vfail(struct picoql_error *error, enum picoql_error_kind kind, const char *format,
                  va_list arguments) {
    // Built aside, since an argument may be the old message.
    struct picoql_error failure = {.kind = kind, .offset = -1};
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    *error = failure;
    return false;
}

bool picoql_fail(struct picoql_error *error, enum picoql_error_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    picoql_vfail(error, kind, format, arguments);
    va_end(arguments);
    return false;
}

const char *picoql_error_kind_name(enum picoql_error_kind kind) {
    static const char *const names[] = {
        [PICOQL_OK] = "ok",
        [PICOQL_ERROR_FAILED] = "failed",
        [PICOQL_ERROR_SQL] = "sql",
        [PICOQL_ERROR_UNAVAILABLE] = "unavailable",
        [PICOQL_ERROR_DENIED] = "denied",
        [PICOQL_ERROR_LIMIT] = "limit",
        [PICOQL_ERROR_TIMEOUT] = "timeout",
        [PICOQL_ERROR_CANCELLED] = "cancelled",
        [PICOQL_ERROR_BAD_FILE] = "bad_file",
        [PICOQL_ERROR_PROTOCOL] = "protocol",
        [PICOQL_ERROR_GONE] = "gone",
    };
    return names[kind];
}
