#include "memq/cli/printable.h"

#include <jansson.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "memq/client/memory.h"
#include "memq/client/messages.h"

static locale_t utf8;

static void load_utf8(void) { utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0); }

locale_t utf8_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);
    return utf8;
}

// libc takes the controls that reverse the text after them for printable.
static bool is_printable(wchar_t code, wchar_t highest) {
    bool is_bidi_control = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code <= highest && iswprint(code) && !is_bidi_control;
}

static char *escape(const char *name, const char *reserved, bool keeps_lines, wchar_t highest) {
    locale_t users_locale = uselocale(utf8_locale());
    if (!name) name = "???";
    const char *end = name + strlen(name);
    char *text = new_array(end - name + 1, strlen("\\xNN"));
    for (char *next = text; name < end;) {
        wchar_t code;
        ssize_t size = (ssize_t)mbrtowc(&code, name, end - name, &(mbstate_t){0});
        if (size > 0 && (is_printable(code, highest) || (keeps_lines && code == L'\n')) &&
            !strchr(reserved, *name)) {
            next = mempcpy(next, name, size);
            name += size;
        } else {
            next += snprintf(next, sizeof "\\xNN", "\\x%02x", (unsigned char)*name++);
        }
    }
    uselocale(users_locale);
    return text;
}

char *printable_name(const char *name, const char *reserved) {
    return escape(name, reserved, false, WCHAR_MAX);
}

char *printable_ascii(const char *name) { return escape(name, "", false, L'~'); }

char *printable_lines(const char *text) { return escape(text, "", true, WCHAR_MAX); }

void write_printable(FILE *out, const char *name, const char *reserved) {
    char *text = printable_name(name, reserved);
    fputs(text, out);
    free(text);
}

void say_lines(const char *text) {
    char *lines = printable_lines(text ? text : ""), *rest;
    for (const char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        say("%s", line);
    free(lines);
}

void write_json_name(FILE *out, const char *name) {
    char *text = printable_name(name, "");
    json_t *string = allocated(json_string(text));
    json_dumpf(string, out, JSON_ENCODE_ANY);
    json_decref(string);
    free(text);
}
