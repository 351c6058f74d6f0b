#include "memq/client/messages.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// How much of a long line is quoted on each side of a fault.
enum { CONTEXT_BYTES = 48 };

void say(const char *format, ...) {
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    fputs("memq: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

bool fail_on_file(struct picoql_error *error, const char *verb, const char *path) {
    return picoql_fail(error, PICOQL_ERROR_FAILED, "cannot %s %s: %s", verb, path, strerror(errno));
}

// SIGPIPE usually ends the command first, but whoever started it may have had that ignored.
static bool reader_has_left(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    return ferror(stdout) && poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP));
}

int say_error(const struct picoql_error *error) {
    if (reader_has_left()) return STATUS_OK;
    say("%s", error->message);
    return STATUS_ERROR;
}

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

static void point_at(const char *text, const char *fault) {
    const char *start = fault;
    while (start > text && start[-1] != '\n' &&
           (fault - start < CONTEXT_BYTES || continues_character(*start)))
        start--;
    const char *end = fault;
    while (*end && !strchr("\r\n", *end) && (end - fault < CONTEXT_BYTES || continues_character(*end))) end++;

    fprintf(stderr, "  %.*s\n  ", (int)(end - start), start);
    for (const char *each = start; each < fault; each++)
        if (!continues_character(*each)) fputc(*each == '\t' ? '\t' : ' ', stderr);
    fputs("^\n", stderr);
}

int say_sql_error(const struct source *source, const char *statement, const struct picoql_error *error) {
    if (reader_has_left()) return STATUS_OK;
    const char *fault = statement + (error->offset < 0 ? 0 : strnlen(statement, error->offset));
    int line = source->lines_before + 1;
    for (const char *each = source->text; each < fault; each++) line += *each == '\n';

    if (source->name)
        say("%s:%d: %s", source->name, line, error->message);
    else
        say("%s", error->message);
    if (error->offset >= 0) point_at(source->text, fault);
    if (*error->suggestion) fprintf(stderr, "  Did you mean %s?\n", error->suggestion);
    return STATUS_ERROR;
}
