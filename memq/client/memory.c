#include "memq/client/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "memq/client/messages.h"

void *allocated(void *pointer) {
    if (pointer) return pointer;
    say("out of memory");
    exit(STATUS_ERROR);
}

void *new_array(size_t count, size_t size) { return allocated(calloc(count ? count : 1, size)); }

char *new_text(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}
