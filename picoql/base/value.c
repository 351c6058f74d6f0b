#include "picoql/value.h"

#include <stdarg.h>
#include <stdio.h>

struct picoql_value picoql_textf(const char *format, ...) {
    static _Thread_local char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return picoql_text(text);
}

const char *picoql_type_name(enum picoql_type type) {
    static const char *const names[] = {"NULL", "INTEGER", "REAL", "TEXT", "BLOB"};
    return names[type];
}
