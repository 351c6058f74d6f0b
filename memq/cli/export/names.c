#include "memq/cli/export/names.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "memq/client/memory.h"

char *legible(const char *name, const char *reserved) {
    static locale_t utf8;
    if (!utf8) utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t users_locale = uselocale(utf8);
    if (!name) name = "???";
    const char *end = name + strlen(name);
    char *text = new_array(end - name + 1, strlen("\\xNN"));
    for (char *next = text; name < end;) {
        wchar_t code;
        ssize_t size = (ssize_t)mbrtowc(&code, name, end - name, &(mbstate_t){0});
        if (size > 0 && iswprint(code) && !strchr(reserved, *name)) {
            next = mempcpy(next, name, size);
            name += size;
        } else {
            next += snprintf(next, sizeof "\\xNN", "\\x%02x", (unsigned char)*name++);
        }
    }
    uselocale(users_locale);
    return text;
}

void write_legible(FILE *out, const char *name, const char *reserved) {
    char *text = legible(name, reserved);
    fputs(text, out);
    free(text);
}

void write_json_name(FILE *out, const char *name) {
    char *text = legible(name, "");
    json_t *string = allocated(json_string(text));
    json_dumpf(string, out, JSON_ENCODE_ANY);
    json_decref(string);
    free(text);
}

json_t *counter_of(json_t *table, const char *key) {
    json_t *counter = json_object_get(table, key);
    if (counter) return counter;
    json_object_set_new_nocheck(table, key, json_integer(0));
    return allocated(json_object_get(table, key));
}

int64_t number_of(json_t *table, const char *key, bool *is_new) {
    json_t *number = counter_of(table, key);
    *is_new = json_integer_value(number) == 0;
    if (*is_new) json_integer_set(number, (json_int_t)json_object_size(table));
    return json_integer_value(number);
}
